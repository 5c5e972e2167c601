#include "cpu/simd/prelude.h"

#if defined(__x86_64__)
BEGIN_TARGET("avx2,f16c")
#define VECTOR_BYTES 32
#include "cpu/simd/table.h"
END_TARGET

constinit const jax_dali::Kernels jax_dali::kAvx2Kernels = kernel_table("avx2");
#endif
