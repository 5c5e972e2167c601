#include <vector>

#include "codecs/jpeg/kernels.h"

namespace jax_dali::jpeg {

extern const Kernels portable_kernels, avx2_kernels, avx512_kernels;

std::span<const Kernels* const> supported_kernels() {
  static const auto& supported = *[] {
    auto* kernels = new std::vector<const Kernels*>;  // Never freed: workers may outlive main.
#if defined(JPEG_X86_KERNELS)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
      if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
        kernels->push_back(&avx512_kernels);
      }
      kernels->push_back(&avx2_kernels);
    }
#endif
    kernels->push_back(&portable_kernels);
    return kernels;
  }();
  return supported;
}

}  // namespace jax_dali::jpeg
