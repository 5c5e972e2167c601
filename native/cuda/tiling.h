// How a resize is cut into tiles that fit in shared memory. See tiled.cu.
#pragma once

#include "image/pass.h"

namespace jax_dali::cuda {

struct Tiling {
  static constexpr int kMaxHeight = 64, kMaxWidth = 192;
  static constexpr int kMaxWeights = 1024;  // For each axis.
  static constexpr int kQuad = 4;           // Rows that a thread filters together.
  static constexpr int kMaxQuads = 2048;    // Of vertically filtered elements.

  int height = 0, width = 0;  // Of a tile, in output pixels.
  int band = 0;               // The rows that are in shared memory at once: whole quads.

  HOST_DEVICE explicit operator bool() const { return height > 0 && width > 0; }
};

// Whether the axis has pixels, at coordinates so small that rounding moves no tap by half a pixel.
HOST_DEVICE inline bool is_tileable(const Axis& axis) {
  if (axis.real.size() == 0) return false;
  const Filter& filter = axis.filter;
  const float last = fabsf(axis.result[axis.real.begin]) + axis.real.size();
  return fabsf(filter.origin) + (fabsf(filter.scale) + 1) * last + filter.radius() < 0x1p21f;
}

// The most output columns whose weights and source columns fit.
HOST_DEVICE inline int widest_tile(const Filter& filter, int channels, int band) {
  constexpr int kRounding = 2;
  const int columns = Tiling::kMaxQuads / (band / Tiling::kQuad) / channels;
  const int spare = columns - filter.tap_count() - kRounding;
  if (spare < 0) return 0;
  const int limit = min(Tiling::kMaxWidth, Tiling::kMaxWeights / filter.tap_count());
  return min(limit, static_cast<int>(clamp(1 + spare / fabsf(filter.scale), 1.0f, 1e3f)));
}

// False if the pass cannot be tiled.
HOST_DEVICE inline Tiling choose_tiling(const Pass& pass, int output_width) {
  const Axis &rows = pass.axis[kHeight], &columns = pass.axis[kWidth];
  if (!pass.axis[kDepth].filter.copies() || pass.input_channels == 0) return {};
  if (!is_tileable(rows) || !is_tileable(columns)) return {};

  // Neighbouring tiles filter their shared columns twice, so a narrow tile trades rows for width.
  int band = 4 * Tiling::kQuad;
  while (band > Tiling::kQuad && widest_tile(columns.filter, pass.input_channels, band) < 32) {
    band /= 2;
  }
  const int widest = widest_tile(columns.filter, pass.input_channels, band);
  if (widest == 0) return {};
  const int quads = Tiling::kMaxWeights / Tiling::kQuad / rows.filter.tap_count();
  return {min(Tiling::kMaxHeight, quads * Tiling::kQuad),
          ceil_div(output_width, ceil_div(output_width, widest)), band};
}

}  // namespace jax_dali::cuda
