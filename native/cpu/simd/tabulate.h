// Tables of taps. The compiler vectorises the loops over outputs, once it knows the filter's kind.
#pragma once

#include "cpu/simd/vector.h"

namespace jax_dali {
namespace {

template <Interpolation kKind>
__attribute__((flatten)) void tabulate_as(Axis axis, const TapTable table) {
  axis.filter.kind = kKind;
  const int origin = axis.needed().begin;
  for (int start = 0; start < axis.real.size(); start += kLanes) {
    int firsts[kLanes];
    float distances[kLanes];
    KEEP_LOOP for (int i = 0; i < kLanes; ++i) {
      const Taps taps = axis.taps(axis.real.begin + min(start + i, axis.real.size() - 1));
      firsts[i] = taps.first, distances[i] = taps.distance;
    }
    // This is `Filter::gain`, without evaluating each weight twice.
    Floats sums = {};
    for (int tap = 0; tap < table.taps; ++tap) {
      int* __restrict inputs = table.inputs + tap * table.stride + start;
      float* __restrict weights = table.weights + tap * table.stride + start;
      KEEP_LOOP for (int i = 0; i < kLanes; ++i) {
        inputs[i] = axis.source.clamped(firsts[i] + tap) - origin;
        weights[i] = axis.filter.weight({firsts[i], distances[i]}, tap);
      }
      sums += load_floats(weights);
    }
    for (int tap = 0; tap < table.taps; ++tap) {
      float* weights = table.weights + tap * table.stride + start;
      store(weights, load_floats(weights) * (1 / sums));
    }
  }
}

void tabulate(const Axis& axis, const TapTable& table) {
  constexpr int kKinds = static_cast<int>(Interpolation::kGaussian) + 1;
  const int number = static_cast<int>(axis.filter.kind) + 1;
  with_constant<kKinds>(number, [&]<int kNumber>(Constant<kNumber>) {
    tabulate_as<static_cast<Interpolation>(kNumber - 1)>(axis, table);
  });
}

}  // namespace
}  // namespace jax_dali
