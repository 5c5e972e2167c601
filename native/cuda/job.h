// One `image_chain` call on a GPU. See image/chain_config.h for its operands.
//
// A sample's stages are in device memory, which the host may not wait for. So a first kernel plans
// each sample and picks its route. Each route has a kernel, which passes over the others' samples.
#pragma once

#include "cuda/tiling.h"
#include "image/chain_config.h"

struct CUstream_st;

namespace jax_dali::cuda {

using Stream = CUstream_st*;

inline constexpr int kThreads = 256;

enum class Route { kStreaming, kTiled, kGeneral };

struct Plan {
  Pass pass;  // Its result is empty for a skipped or failed sample.
  Route route;
  Tiling tiling;
  float blank;  // What lies past the result's extents.
};

template <class T>
struct PerSample {
  T* data;
  int64_t step;  // Zero if all samples share one value.

  HOST_DEVICE T* operator[](int64_t sample) const { return data + sample * step; }
};

// The padded images of a batch.
struct Images {
  View first;
  int64_t step;  // In bytes.
  Layout layout;

  HOST_DEVICE View operator[](int64_t sample) const {
    View view = first;
    view.data += sample * step;
    return view;
  }
};

struct Job {
  int samples;
  bool raises;
  bool can_stream, can_tile;

  PerSample<const bool> live;
  PerSample<const float> program;
  int64_t program_size;
  Images input;
  PerSample<const int32_t> input_extents;  // Null unless the input is padded.

  Images output;
  PerSample<int32_t> output_extents;
  int32_t* statuses;
  Plan* plans;
};

// Blocks along x are samples, and those along y share one sample's work in a strided loop. A kernel
// with no samples of its own still starts every block, hence the limit.
inline unsigned blocks_per_sample(const Job& job, int64_t wanted, int limit_in_all) {
  const int64_t rounds = ceil_div<int64_t>(wanted, max(1, limit_in_all / job.samples));
  return ceil_div(wanted, rounds);
}

bool has_streaming_kernel(DType input, DType output);

void launch_planning(const Job& job, Stream stream);
void launch_streaming(const Job& job, Stream stream);
void launch_tiled(const Job& job, Stream stream);
void launch_general(const Job& job, Stream stream);

}  // namespace jax_dali::cuda
