// Images, sequences and volumes in any layout, seen through the same five axes.
#pragma once

#include "base/array.h"

namespace jax_dali {

enum AxisName { kDepth, kHeight, kWidth, kChannels, kFrames, kAxisCount };

// Depth, height and width are the axes that are cropped, flipped and resized.
inline constexpr int kSpatialAxes = 3;

struct Shape {
  int extent[kAxisCount] = {1, 1, 1, 1, 1};

  HOST_DEVICE int& operator[](int axis) { return extent[axis]; }
  HOST_DEVICE int operator[](int axis) const { return extent[axis]; }

  // A double, as the product of hostile extents overflows any integer.
  HOST_DEVICE double size() const {
    double count = 1;
    for (int axis = 0; axis < kAxisCount; ++axis) count *= extent[axis];
    return count;
  }
};

// Where each of the five axes is in an array; -1 if the array lacks it.
struct Layout {
  int32_t position[kAxisCount];
};

struct View {
  std::byte* data;
  DType dtype;
  Shape shape;
  int64_t stride[kAxisCount];  // In elements.

  HOST_DEVICE int64_t offset(int frame, int z, int y, int x, int channel) const {
    return frame * stride[kFrames] + z * stride[kDepth] + y * stride[kHeight] + x * stride[kWidth] +
           channel * stride[kChannels];
  }
};

HOST_DEVICE inline View view_of(const Array& array, const Layout& layout) {
  View view{array.data, array.dtype, {}, {}};
  for (int axis = 0; axis < kAxisCount; ++axis) {
    const int position = layout.position[axis];
    view.shape[axis] = position < 0 ? 1 : static_cast<int>(array.shape[position]);
    view.stride[axis] = position < 0 ? 0 : array.stride[position];
  }
  return view;
}

// Narrows a padded view to its true extents, which are listed in the array's own order.
HOST_DEVICE inline View trimmed(View view, const int32_t* extents, const Layout& layout) {
  for (int axis = 0; axis < kAxisCount; ++axis) {
    const int position = layout.position[axis];
    if (position >= 0) view.shape[axis] = clamp(extents[position], 0, view.shape[axis]);
  }
  return view;
}

}  // namespace jax_dali
