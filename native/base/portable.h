// What lets one header serve the host compiler and nvcc.
#pragma once

#if defined(__CUDACC__)
#define HOST_DEVICE __host__ __device__
#else
#define HOST_DEVICE
#endif

namespace jax_dali {

// The standard library's versions are host-only.
template <class T>
HOST_DEVICE constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
HOST_DEVICE constexpr T max(T a, T b) {
  return a < b ? b : a;
}

// NaN becomes `low`.
template <class T>
HOST_DEVICE constexpr T clamp(T value, T low, T high) {
  return value > low ? min(value, high) : low;
}

template <class T>
HOST_DEVICE constexpr T ceil_div(T a, T b) {
  return (a + b - 1) / b;
}

}  // namespace jax_dali
