// The taps of a whole axis, which are computed once for a pass.
#pragma once

#include <algorithm>

#include "cpu/rows.h"

namespace jax_dali {

inline TapTable tap_table(const Axis& axis, Arena& arena) {
  const int taps = axis.filter.tap_count();
  const int64_t stride = round_up(axis.real.size(), kernels().lanes);
  const TapTable table{arena.allocate<int>(taps * stride), arena.allocate<float>(taps * stride),
                       taps, stride};
  kernels().tabulate(axis, table);
  return table;
}

// Inputs run one way, through the outputs and through the taps, so the extremes are at the corners.
inline Interval inputs_of(const TapTable& table, Interval outputs) {
  const int last = outputs.end - 1, tap = table.taps - 1;
  const auto [low, high] = std::minmax({table.input(outputs.begin, 0), table.input(last, 0),
                                        table.input(outputs.begin, tap), table.input(last, tap)});
  return {low, high + 1};
}

// The most inputs that any of the groups of `step` outputs has.
inline int most_inputs(const TapTable& table, int outputs, int step) {
  int most = 0;
  for (int i = 0; i < outputs; i += step) {
    most = max(most, inputs_of(table, {i, min(i + step, outputs)}).size());
  }
  return most;
}

}  // namespace jax_dali
