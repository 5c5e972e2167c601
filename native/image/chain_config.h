// The interface of the `image_chain` target, on the CPU and in CUDA. See `jax_dali/_chain.py`.
#pragma once

#include "image/view.h"

namespace jax_dali {

// Per sample, besides the flag and the status of every call (see runtime/call.h).
enum ChainInput {
  kProgram,     // float[], see program.h.
  kData,        // An array, or the int32 index of a record in the call's data set.
  kDataExtents  // int32[rank] if the array is padded, else int32[0].
};
enum ChainOutput {
  kResult,        // Zeros past the result's own extents.
  kResultExtents  // int32[rank].
};

struct ChainConfig {
  Layout input, output;
  int32_t measures;  // Only the extents are wanted.
  int32_t decodes;   // The input is an encoded image; the rest are its DecodeOptions.
  int32_t color;
  DType dtype;
  int32_t upright;
  int32_t fast_idct;
};

HOST_DEVICE inline void write_extents(Shape shape, const Layout& layout, int32_t* extents) {
  for (int axis = 0; axis < kAxisCount; ++axis) {
    if (layout.position[axis] >= 0) extents[layout.position[axis]] = shape[axis];
  }
}

}  // namespace jax_dali
