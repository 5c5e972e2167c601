// Any pass at all, one thread to an element: resized volumes, very wide filters and rare types.
#include "cuda/output.h"

namespace jax_dali::cuda {
namespace {

__device__ float load(const View& view, int64_t offset) {
  return with_type(view.dtype, [&](auto zero) {
    return to_float(reinterpret_cast<const decltype(zero)*>(view.data)[offset]);
  });
}

__device__ void store(const View& view, int64_t offset, float value) {
  with_type(view.dtype, [&](auto zero) {
    reinterpret_cast<decltype(zero)*>(view.data)[offset] = narrow<decltype(zero)>(value);
  });
}

// `element` of image/pixel.h with types chosen at run time, which compiles ten times faster.
__device__ void write_element(const Plan& plan, const View& input, const View& output, int frame,
                              int z, int y, int x, int channel) {
  const Pass& pass = plan.pass;
  const Shape shape = pass.shape();
  const int64_t offset = output.offset(frame, z, y, x, channel);
  if (frame >= shape[kFrames] || z >= shape[kDepth] || y >= shape[kHeight] || x >= shape[kWidth] ||
      channel >= shape[kChannels]) {
    store(output, offset, plan.blank);
  } else if (is_padding(pass, z, y, x, channel)) {
    store(output, offset, padding(pass, channel));
  } else if (pass.only_moves() && input.dtype == output.dtype) {
    const int64_t source = moved_from(pass, input, frame, z, y, x, channel);
    with_type(input.dtype, [&](auto zero) {
      using T = decltype(zero);
      reinterpret_cast<T*>(output.data)[offset] = reinterpret_cast<const T*>(input.data)[source];
    });
  } else {
    store(output, offset, computed(pass, z, y, x, channel, [&](int plane, int row, int column) {
            return load(input, input.offset(frame, plane, row, column, channel));
          }));
  }
}

__global__ void __launch_bounds__(kThreads) compute_elements(const Job job) {
  const Plan& plan = job.plans[blockIdx.x];
  if (plan.route != Route::kGeneral) return;

  const View input = job.input[blockIdx.x], output = job.output[blockIdx.x];
  const unsigned columns = output.shape[kWidth] * output.shape[kChannels];
  const unsigned rows = output.shape[kHeight], depths = output.shape[kDepth];
  const unsigned count = columns * rows * plane_count(output);
  for (unsigned i = blockIdx.y * kThreads + threadIdx.x; i < count; i += gridDim.y * kThreads) {
    const unsigned row = i / columns, plane = row / rows;
    const Position at = position_of(i % columns, output.shape[kWidth], output);
    write_element(plan, input, output, plane / depths, plane % depths, row % rows, at.x,
                  at.channel);
  }
}

}  // namespace

void launch_general(const Job& job, Stream stream) {
  const int64_t blocks = ceil_div<int64_t>(job.output.first.shape.size(), kThreads);
  launch(compute_elements, dim3(job.samples, blocks_per_sample(job, blocks, 1024)), kThreads,
         stream, job);
}

}  // namespace jax_dali::cuda
