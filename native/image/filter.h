// Resampling filters: which source samples make an output sample, and with what weights.
#pragma once

#include <cmath>
#include <cstdint>

#include "base/portable.h"

namespace jax_dali {

// The numbers are those of `jax_dali.types.DALIInterpType`.
enum class Interpolation : int32_t { kNearest, kLinear, kCubic, kLanczos3, kTriangular, kGaussian };

// The curves use polynomials, as sinf and expf differ between libraries and devices.
namespace curves {

HOST_DEVICE inline float sin_pi(float x) {
  const float whole = rintf(x), t = (x - whole) * 3.14159265f, s = t * t;
  const float sine = t * (1 - s / 6 * (1 - s / 20 * (1 - s / 42 * (1 - s / 72 * (1 - s / 110)))));
  return static_cast<int>(whole) & 1 ? -sine : sine;
}

HOST_DEVICE inline float triangle(float x) { return max(0.0f, 1 - x); }

HOST_DEVICE inline float cubic(float x) {
  if (x < 1) return (1.5f * x - 2.5f) * x * x + 1;
  return x < 2 ? ((-0.5f * x + 2.5f) * x - 4) * x + 2 : 0;
}

HOST_DEVICE inline float lanczos3(float x) {
  if (x < 1e-4f) return 1;
  return x < 3 ? sin_pi(x) * sin_pi(x / 3) * 0.30396355f / (x * x) : 0;
}

// exp(-4 x^2), cut off at 1 by a short ramp.
HOST_DEVICE inline float gaussian(float x) {
  const float s = min(x * x, 1.0f) / 4;
  float value = 1 - s * (1 - s / 2 * (1 - s / 3 * (1 - s / 4 * (1 - s / 5 * (1 - s / 6)))));
  for (int squaring = 0; squaring < 4; ++squaring) value *= value;
  return value * clamp(1 - 32 * (x - 1), 0.0f, 1.0f);
}

}  // namespace curves

// The source samples `first`, `first + 1`, ... of one output sample. They may lie past either end.
struct Taps {
  int first;
  float distance;  // From the output's centre to `first`.
};

// Output sample `i` is centred on source coordinate `origin + (i + 0.5) * scale`, where source
// sample `j` covers [j, j + 1). The default filter copies.
struct Filter {
  Interpolation kind = Interpolation::kNearest;
  float origin = 0;
  float scale = 1;    // Negative to flip.
  float stretch = 1;  // Above 1 to antialias.

  HOST_DEVICE bool copies() const {
    return kind == Interpolation::kNearest && origin == 0 && scale == 1;
  }

  HOST_DEVICE float radius() const {
    return stretch * (kind == Interpolation::kLanczos3 ? 3 : kind == Interpolation::kCubic ? 2 : 1);
  }

  HOST_DEVICE int tap_count() const {
    return kind == Interpolation::kNearest ? 1 : static_cast<int>(ceilf(2 * radius()));
  }

  HOST_DEVICE Taps taps(int output) const {
    if (copies()) return {output, 0};  // Exact past 2^24, too.
    const float centre = clamp(origin + (output + 0.5f) * scale, -1e9f, 1e9f);
    const float first =
        kind == Interpolation::kNearest ? floorf(centre) : ceilf(centre - 0.5f - radius());
    return {static_cast<int>(first), first - (centre - 0.5f)};
  }

  // To be divided by the sum over the taps.
  HOST_DEVICE float weight(Taps taps, int tap) const {
    const float x = fabsf(taps.distance + tap) / stretch;
    switch (kind) {
      case Interpolation::kNearest:
        return 1;
      case Interpolation::kCubic:
        return curves::cubic(x);
      case Interpolation::kLanczos3:
        return curves::lanczos3(x);
      case Interpolation::kGaussian:
        return curves::gaussian(x);
      default:
        return curves::triangle(x);
    }
  }

  // What makes the weights sum to one.
  HOST_DEVICE float gain(Taps taps) const {
    float sum = 0;
    for (int tap = 0, count = tap_count(); tap < count; ++tap) sum += weight(taps, tap);
    return 1 / sum;
  }
};

}  // namespace jax_dali
