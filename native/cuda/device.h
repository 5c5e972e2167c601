// All that the kernels use of CUDA, besides its keywords, thread indices and `__syncthreads`.
// The emulator in tests/cuda has its own version of this file, and shares all the others.
#pragma once

#include <cuda_runtime.h>

#include <stdexcept>

#include "base/dtype.h"

namespace jax_dali::cuda {

template <class Argument>
void launch(void (*kernel)(Argument), dim3 blocks, int threads, cudaStream_t stream,
            Argument argument) {
  void* arguments[] = {&argument};
  const cudaError_t error = cudaLaunchKernel(kernel, blocks, threads, arguments, 0, stream);
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

// Uninitialised. A kernel has one such object.
template <class T>
__device__ T& shared_memory() {
  __shared__ T memory;
  return memory;
}

// `from_float`, in one instruction where that takes a dozen.
template <class T>
__device__ T narrow(float value) {
  if constexpr (std::is_same_v<T, Float16>) {
    T half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half.bits) : "f"(value));
    return half;
  } else {
    return from_float<T>(value);
  }
}

}  // namespace jax_dali::cuda
