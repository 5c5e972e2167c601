#pragma once

#include "cpu/simd/convert.h"
#include "cpu/simd/filter.h"
#include "cpu/simd/rearrange.h"
#include "cpu/simd/tabulate.h"
#include "cpu/simd/transpose.h"

namespace jax_dali {
namespace {

constexpr Kernels kernel_table(const char* name) {
  return {name,           kLanes,  tabulate,  filter_rows, filter_to_columns,
          filter_columns, to_rows, rearrange, normalize,   convert};
}

}  // namespace
}  // namespace jax_dali
