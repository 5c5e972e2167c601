// The definition of a pass's result, one element at a time. Faster loops give the same bits.
#pragma once

#include "image/pass.h"

namespace jax_dali {

HOST_DEVICE inline float rounded_to(DType type, float value) {
  return with_type(type, [&](auto zero) { return to_float(from_float<decltype(zero)>(value)); });
}

// The weighted sum of `read(input index)` for one output along one axis.
template <class Read>
HOST_DEVICE inline float filtered(const Axis& axis, int output, Read&& read) {
  const Taps taps = axis.taps(output);
  const float gain = axis.filter.gain(taps);
  float sum = 0;
  for (int tap = 0, count = axis.filter.tap_count(); tap < count; ++tap) {
    sum += axis.filter.weight(taps, tap) * gain * read(axis.source.clamped(taps.first + tap));
  }
  return sum;
}

// Filters `read(plane, row, column)` along depth, then height, then width, and normalises it.
template <class Read>
HOST_DEVICE inline float computed(const Pass& pass, int z, int y, int x, int channel, Read&& read) {
  const float value = filtered(pass.axis[kWidth], x, [&](int column) {
    return filtered(pass.axis[kHeight], y, [&](int row) {
      return filtered(pass.axis[kDepth], z, [&](int plane) { return read(plane, row, column); });
    });
  });
  return pass.normalization(channel)(rounded_to(pass.resampled, value));
}

// Where in `input` an element comes from, if the pass only moves it.
HOST_DEVICE inline int64_t moved_from(const Pass& pass, const View& input, int frame, int z, int y,
                                      int x, int channel) {
  const auto at = [&](int a, int i) { return pass.axis[a].source[pass.axis[a].result[i]]; };
  return input.offset(frame, at(kDepth, z), at(kHeight, y), at(kWidth, x), channel);
}

HOST_DEVICE inline bool is_padding(const Pass& pass, int z, int y, int x, int channel) {
  return !(pass.axis[kDepth].real.contains(z) && pass.axis[kHeight].real.contains(y) &&
           pass.axis[kWidth].real.contains(x) && channel < pass.input_channels);
}

HOST_DEVICE inline float padding(const Pass& pass, int channel) {
  const float fill = pass.fill[channel];
  return pass.normalizes_fill ? pass.normalization(channel)(rounded_to(pass.resampled, fill))
                              : fill;
}

template <class In, class Out>
HOST_DEVICE inline Out element(const Pass& pass, const View& input, int frame, int z, int y, int x,
                               int channel) {
  if (is_padding(pass, z, y, x, channel)) return from_float<Out>(padding(pass, channel));
  const In* data = reinterpret_cast<const In*>(input.data);
  if constexpr (std::is_same_v<In, Out>) {
    if (pass.only_moves()) return data[moved_from(pass, input, frame, z, y, x, channel)];
  }
  return from_float<Out>(computed(pass, z, y, x, channel, [&](int plane, int row, int column) {
    return to_float(data[input.offset(frame, plane, row, column, channel)]);
  }));
}

}  // namespace jax_dali
