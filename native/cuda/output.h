// The output as the kernels walk it: planes of rows, in which each pixel's channel is a column.
// A thread works out its columns once, and then pays little for each row.
#pragma once

#include "cuda/device.h"
#include "cuda/job.h"
#include "image/pixel.h"

namespace jax_dali::cuda {

HOST_DEVICE inline int plane_count(const View& output) {
  return output.shape[kFrames] * output.shape[kDepth];
}

// For the fast kernels, whose samples are small enough for 32-bit arithmetic.
__device__ inline int offset_in_plane(const View& view, int y, int x, int channel) {
  const auto stride = [&](int axis) { return static_cast<int>(view.stride[axis]); };
  return y * stride(kHeight) + x * stride(kWidth) + channel * stride(kChannels);
}

// `to_float`. A GPU converts bytes at an eighth of the rate at which it adds.
template <class T>
__device__ float widen(T value) {
  if constexpr (std::is_same_v<T, uint8_t>) return bit_cast<float>(0x4b000000u | value) - 0x1p23f;
  return to_float(value);
}

struct Position {
  int x, channel;
};

// Numbers the columns of `width` pixels in the order of memory, so that a warp's stores coalesce.
HOST_DEVICE inline Position position_of(int column, int width, const View& output) {
  const int channels = output.shape[kChannels];
  if (output.stride[kChannels] == 1) return {column / channels, column % channels};
  return {column % width, column / width};
}

// One frame at one depth, for a pass that does not filter along the depth.
struct Plane {
  int input = 0, output;  // Offsets, in elements.
  int height = 0;         // Later rows are blank.
  Interval real = {0, 0};
  float blank;

  __device__ Plane(const Job& job, const Plan& plan, int index) : blank(plan.blank) {
    const int depths = job.output.first.shape[kDepth], frame = index / depths, z = index % depths;
    const Axis &depth = plan.pass.axis[kDepth], &rows = plan.pass.axis[kHeight];
    output = job.output.first.offset(frame, z, 0, 0, 0);
    if (frame >= plan.pass.frames || z >= depth.result.size) return;
    height = rows.result.size;
    if (!depth.real.contains(z)) return;
    input = job.input.first.offset(frame, depth.source.clamped(depth.result[z]), 0, 0, 0);
    real = rows.real;
  }
};

struct Column {
  int output = 0;  // The offset within a row.
  bool real = false;
  float constant = 0;
  Affine normalization = {0, 1};

  Column() = default;

  __device__ Column(const Job& job, const Plan& plan, Position at)
      : output(offset_in_plane(job.output.first, 0, at.x, at.channel)), constant(plan.blank) {
    const Pass& pass = plan.pass;
    if (at.x >= pass.axis[kWidth].result.size || at.channel >= pass.channels) return;
    if (pass.fill.count > 0) constant = padding(pass, at.channel);
    real = pass.axis[kWidth].real.contains(at.x) && at.channel < pass.input_channels;
    if (real) normalization = pass.normalization(at.channel);
  }

  __device__ bool is_real(const Plane& plane, int y) const {
    return real && plane.real.contains(y);
  }

  // The value in a row that is not real.
  __device__ float filler(const Plane& plane, int y) const {
    return y < plane.height ? constant : plane.blank;
  }
};

}  // namespace jax_dali::cuda
