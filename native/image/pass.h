// A pass reads an image once and writes it once. Any number of crops and flips, one resize, one
// normalisation and one padding fold into it (see stages.h).
#pragma once

#include "image/filter.h"
#include "image/view.h"

namespace jax_dali {

struct Interval {
  int begin, end;

  HOST_DEVICE int size() const { return end - begin; }
  HOST_DEVICE bool contains(int index) const { return begin <= index && index < end; }
};

// A run of consecutive indices, forwards or backwards.
struct Window {
  int first, step, size;

  HOST_DEVICE int operator[](int index) const { return first + step * index; }
  HOST_DEVICE int clamped(int index) const { return (*this)[clamp(index, 0, size - 1)]; }
};

// What a pass does along one spatial axis: input -> `source` -> `filter` -> `result` -> output.
struct Axis {
  Window source;  // Of the input. The filter repeats its end samples.
  Filter filter;
  Window result;  // Of the filtered samples.
  Interval real;  // Of the output. The rest is padding.

  HOST_DEVICE Taps taps(int output) const { return filter.taps(result[output]); }

  // The only inputs that the pass reads.
  HOST_DEVICE Interval needed() const {
    if (real.size() == 0) return {0, 0};
    const int a = taps(real.begin).first, b = taps(real.end - 1).first;
    const int low = source.clamped(min(a, b));
    const int high = source.clamped(max(a, b) + filter.tap_count() - 1);
    return {min(low, high), max(low, high) + 1};
  }
};

// One value for all channels, or one for each.
struct PerChannel {
  const float* values = nullptr;
  int count = 0;

  HOST_DEVICE bool fits(int channels) const { return count == 1 || count == channels; }
  HOST_DEVICE float operator[](int channel) const { return values[count == 1 ? 0 : channel]; }
};

struct Affine {
  float offset, gain;

  HOST_DEVICE float operator()(float value) const { return (value - offset) * gain; }
};

struct Pass {
  Axis axis[kSpatialAxes];
  int frames;
  int input_channels, channels;  // Those past the input's are padding.

  bool resamples = false;
  DType resampled;  // Filtered values are rounded to this type, so fusion does not change them.

  bool normalizes = false;
  PerChannel mean, deviation;
  float scale = 1, shift = 0;

  PerChannel fill;
  bool normalizes_fill = false;

  DType dtype;

  Pass() = default;

  // The pass that copies its input.
  HOST_DEVICE Pass(Shape input, DType type)
      : frames(input[kFrames]),
        input_channels(input[kChannels]),
        channels(input[kChannels]),
        resampled(type),
        dtype(type) {
    for (int a = 0; a < kSpatialAxes; ++a) {
      axis[a] = {{0, 1, input[a]}, {}, {0, 1, input[a]}, {0, input[a]}};
    }
  }

  HOST_DEVICE Shape shape() const {
    return {{axis[kDepth].result.size, axis[kHeight].result.size, axis[kWidth].result.size,
             channels, frames}};
  }

  // Such a pass moves elements untouched, even those that a float cannot hold.
  HOST_DEVICE bool only_moves() const { return !resamples && !normalizes; }

  HOST_DEVICE Affine normalization(int channel) const {
    if (!normalizes) return {0, 1};
    return {mean[channel] - shift * deviation[channel] / scale, scale / deviation[channel]};
  }
};

}  // namespace jax_dali
