#include "cpu/kernels.h"

#include <cstdlib>
#include <string_view>

#include "cpu/run_pass.h"

namespace jax_dali {
namespace {

const Kernels& choose_kernels() {
#if defined(__x86_64__)
  const char* variable = std::getenv("JAX_DALI_ISA");
  const std::string_view cap = variable ? variable : "";
  // Every processor with AVX2 has F16C.
  if (cap == kBaselineKernels.name || !__builtin_cpu_supports("avx2")) return kBaselineKernels;
  const bool has_avx512 = __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return cap == kAvx2Kernels.name || !has_avx512 ? kAvx2Kernels : kAvx512Kernels;
#else
  return kBaselineKernels;
#endif
}

}  // namespace

const Kernels& kernels() {
  static const Kernels& chosen = choose_kernels();
  return chosen;
}

const char* instruction_set() { return kernels().name; }

}  // namespace jax_dali
