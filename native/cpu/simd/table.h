#pragma once

#include "cpu/simd/convert.h"
#include "cpu/simd/filter.h"
#include "cpu/simd/rearrange.h"
#include "cpu/simd/transpose.h"

namespace jax_dali {
namespace {

constexpr Kernels kernel_table(const char* name) {
  return {name,    kLanes,         tabulate,  filter_rows, to_columns,
          to_rows, filter_columns, rearrange, normalize,   convert};
}

}  // namespace
}  // namespace jax_dali
