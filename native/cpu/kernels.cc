#include "cpu/kernels.h"

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>

#include "cpu/run_pass.h"

namespace jax_dali {
namespace {

std::string_view widest_allowed() {
  const char* variable = std::getenv("JAX_DALI_ISA");
  const std::string_view name = variable && *variable ? variable : "avx512";
  if (name == "baseline" || name == "avx2" || name == "avx512") return name;
  throw std::invalid_argument("JAX_DALI_ISA is '" + std::string(name) +
                              "'; set it to baseline, avx2 or avx512, or unset it");
}

const Kernels& choose_kernels() {
  [[maybe_unused]] const std::string_view allowed = widest_allowed();
#if defined(__x86_64__)
  // VBMI came last of the extensions in use. The generation before it slows its clock for AVX-512.
  if (allowed == "avx512" && __builtin_cpu_supports("avx512vbmi")) return kAvx512Kernels;
  // Every processor with AVX2 has F16C.
  if (allowed != "baseline" && __builtin_cpu_supports("avx2")) return kAvx2Kernels;
#endif
  return kBaselineKernels;
}

}  // namespace

const Kernels& kernels() {
  static const Kernels& chosen = choose_kernels();
  return chosen;
}

const char* instruction_set() { return kernels().name; }

}  // namespace jax_dali
