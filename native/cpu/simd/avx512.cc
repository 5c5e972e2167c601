#include "cpu/simd/prelude.h"

#if defined(__x86_64__)
BEGIN_TARGET("avx2,f16c,avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi")
#define VECTOR_BYTES 64
#include "cpu/simd/table.h"
END_TARGET

constinit const jax_dali::Kernels jax_dali::kAvx512Kernels = kernel_table("avx512");
#endif
