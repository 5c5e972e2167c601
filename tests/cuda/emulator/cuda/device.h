// Stands in for native/cuda/device.h, so that a host compiler takes the kernels as they are.
#pragma once

#include <functional>

#include "base/dtype.h"

#define __device__
#define __global__
#define __launch_bounds__(...)

struct CUstream_st;

struct dim3 {
  unsigned x, y, z;

  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

extern dim3 gridDim, blockIdx, threadIdx;

void __syncthreads();

namespace emulator {

struct Settings {
  bool backwards;        // The order of blocks, and of a block's threads between barriers.
  unsigned char poison;  // What uninitialised memory holds.
};

// One call runs at a time, so all state is global.
extern Settings settings;

CUstream_st* stream();
void run_grid(dim3 blocks, int threads, CUstream_st* stream, const std::function<void()>& kernel);
void* shared_memory(size_t bytes);
[[noreturn]] void fail(const char* problem);

}  // namespace emulator

namespace jax_dali::cuda {

template <class Argument>
void launch(void (*kernel)(Argument), dim3 blocks, int threads, CUstream_st* stream,
            Argument argument) {
  static_assert(std::is_trivially_copyable_v<Argument> && sizeof(Argument) <= 4096);
  emulator::run_grid(blocks, threads, stream, [&] { kernel(argument); });
}

template <class T>
T& shared_memory() {
  static_assert(sizeof(T) <= 48 << 10);
  return *static_cast<T*>(emulator::shared_memory(sizeof(T)));
}

template <class T>
T narrow(float value) {
  return from_float<T>(value);
}

}  // namespace jax_dali::cuda
