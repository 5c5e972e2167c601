// Folds each sample's stages into a pass, one thread to a sample.
#include <cstdio>

#include "cuda/device.h"
#include "cuda/job.h"
#include "image/faults.h"
#include "image/stages.h"

namespace jax_dali::cuda {
namespace {

// Samples take different branches, so small blocks spread them over the multiprocessors.
constexpr int kPlanners = 32;

__device__ Fault fold_sample(const Job& job, int64_t sample, Pass& pass) {
  View input = job.input.first;
  if (job.input_extents.data) input = trimmed(input, job.input_extents[sample], job.input.layout);
  pass = Pass(input.shape, input.dtype);
  Fields program(job.program[sample], job.program_size);
  if (const Fault fault = fold_pass(pass, program)) return fault;
  return check_fit(pass.shape(), job.output.first.shape);
}

__device__ Plan routed(const Job& job, const Pass& pass, float blank) {
  if (!pass.resamples && job.can_stream) return {pass, Route::kStreaming, {}, blank};
  if (pass.resamples && job.can_tile) {
    const Tiling tiling = choose_tiling(pass, job.output.first.shape[kWidth]);
    if (tiling) return {pass, Route::kTiled, tiling, blank};
  }
  return {pass, Route::kGeneral, {}, blank};
}

__global__ void __launch_bounds__(kPlanners) plan_samples(const Job job) {
  const int64_t sample = int64_t{blockIdx.x} * kPlanners + threadIdx.x;
  if (sample >= job.samples) return;

  Pass pass;
  const bool live = *job.live[sample];
  const Fault::Kind fault = live ? fold_sample(job, sample, pass).kind : Fault::kNone;
  if (!live || fault) pass = Pass({{0, 0, 0, 0, 0}}, job.input.first.dtype);

  // Nobody will read the status, and a device cannot raise. Zeros would pass for a picture.
  const bool unheard = fault && job.raises;
  if (unheard) printf("jax_dali: sample %d failed on the GPU: %s\n", int(sample), summary(fault));

  job.plans[sample] = routed(job, pass, unheard ? NAN : 0.0f);
  job.statuses[sample] = fault;
  write_extents(pass.shape(), job.output.layout, job.output_extents[sample]);
}

}  // namespace

void launch_planning(const Job& job, Stream stream) {
  launch(plan_samples, ceil_div<unsigned>(job.samples, kPlanners), kPlanners, stream, job);
}

}  // namespace jax_dali::cuda
