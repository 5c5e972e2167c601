#include "cpu/run_pass.h"

#include "cpu/rows.h"
#include "cpu/steps.h"

namespace jax_dali {
namespace {

View interleaved_like(const View& view, Arena& arena) {
  View dense{arena.allocate<std::byte>(view.shape.size() * size_of(view.dtype)),
             view.dtype,
             view.shape,
             {}};
  int64_t stride = 1;
  for (int axis : {kChannels, kWidth, kHeight, kDepth, kFrames}) {
    dense.stride[axis] = stride;
    stride *= view.shape[axis];
  }
  return dense;
}

// Serves the rare layouts that have no runs, such as WHC.
void copy_elements(const View& from, const View& to) {
  with_type(from.dtype, [from, to]<class T>(T) {
    const T* in = reinterpret_cast<const T*>(from.data);
    T* out = reinterpret_cast<T*>(to.data);
    for (int f = 0; f < to.shape[kFrames]; ++f)
      for (int z = 0; z < to.shape[kDepth]; ++z)
        for (int y = 0; y < to.shape[kHeight]; ++y)
          for (int c = 0; c < to.shape[kChannels]; ++c)
            for (int x = 0; x < to.shape[kWidth]; ++x)
              out[to.offset(f, z, y, x, c)] = in[from.offset(f, z, y, x, c)];
  });
}

View needed_part(const Pass& pass, View input, Arena& arena) {
  for (int a = 0; a < kSpatialAxes; ++a) input = narrowed(input, a, pass.axis[a].needed());
  if (has_runs(input)) return input;
  const View copy = interleaved_like(input, arena);
  copy_elements(input, copy);
  return copy;
}

void run_into_runs(const Pass& pass, const View& input, const View& output, Arena& arena) {
  View real = output;
  for (int a = 0; a < kSpatialAxes; ++a) real = narrowed(real, a, pass.axis[a].real);
  if (real.shape.size() < output.shape.size()) pad(pass, output, arena);
  if (real.shape.size() == 0) return;
  const View needed = needed_part(pass, input, arena);
  const auto step = !pass.resamples ? transfer : only_picks(pass, needed, real) ? pick : resample;
  step(pass, needed, real, arena);
}

}  // namespace

void run_pass(const Pass& pass, const View& input, const View& output, Arena& arena) {
  View result = output;
  result.shape = pass.shape();
  if (has_runs(result)) return run_into_runs(pass, input, result, arena);
  const View copy = interleaved_like(result, arena);
  run_into_runs(pass, input, copy, arena);
  copy_elements(copy, result);
}

}  // namespace jax_dali
