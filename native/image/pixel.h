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

// Filters along depth, then height, then width.
template <class In>
HOST_DEVICE inline float resampled(const Pass& pass, const View& input, int frame, int z, int y,
                                   int x, int channel) {
  const In* data = reinterpret_cast<const In*>(input.data);
  return filtered(pass.axis[kWidth], x, [&](int column) {
    return filtered(pass.axis[kHeight], y, [&](int row) {
      return filtered(pass.axis[kDepth], z, [&](int plane) {
        return to_float(data[input.offset(frame, plane, row, column, channel)]);
      });
    });
  });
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
  if constexpr (std::is_same_v<In, Out>) {
    if (pass.only_moves()) {
      const auto at = [&](int a, int i) { return pass.axis[a].source[pass.axis[a].result[i]]; };
      const int64_t offset =
          input.offset(frame, at(kDepth, z), at(kHeight, y), at(kWidth, x), channel);
      return reinterpret_cast<const In*>(input.data)[offset];
    }
  }
  const float value =
      rounded_to(pass.resampled, resampled<In>(pass, input, frame, z, y, x, channel));
  return from_float<Out>(pass.normalization(channel)(value));
}

}  // namespace jax_dali
