#include "cpu/simd/prelude.h"

#define VECTOR_BYTES 16
#include "cpu/simd/table.h"

constinit const jax_dali::Kernels jax_dali::kBaselineKernels = kernel_table("baseline");
