// From the coded blocks under a region to the samples of each component.
#pragma once

#include "codecs/jpeg/index.h"

namespace jax_dali::jpeg {

// Part of one component, at its own resolution. There is room for a column on either side.
struct Plane {
  uint8_t* data;
  int64_t stride;
  int top, left;

  uint8_t* at(int y, int x) const { return data + (y - top) * stride + (x - left); }
};

using Planes = std::array<Plane, kMaxComponents>;

// Where to start decoding each row of MCUs: `entries[row * stride]` is that of its MCU `column`.
struct RowEntries {
  const Entry* entries;
  int stride, column;
};

// Decodes the first `components` of a region that is measured in MCUs, and starts no further left
// than `rows.column`. Empty if a block is out of range.
std::optional<Planes> decode_planes(const Stream& stream, RowEntries rows, Region mcus,
                                    int components, Arena& arena);

}  // namespace jax_dali::jpeg
