// Weighted sums, across rows and along them.
#pragma once

#include "cpu/simd/vector.h"

namespace jax_dali {
namespace {

void tabulate(const Axis& axis, const TapTable& table) {
  const int origin = axis.needed().begin;
  for (int i = 0; i < axis.real.size(); ++i) {
    const Taps taps = axis.taps(axis.real.begin + i);
    const float gain = axis.filter.gain(taps);
    for (int tap = 0; tap < table.taps; ++tap) {
      table.inputs[tap * table.stride + i] = axis.source.clamped(taps.first + tap) - origin;
      table.weights[tap * table.stride + i] = axis.filter.weight(taps, tap) * gain;
    }
  }
}

template <class In, class Count>
void filter_runs(const Rows from, const TapTable table, Count taps, const Rows to) {
  const int length = to.run_length();
  for (int plane = 0; plane < to.planes; ++plane) {
    for (int row = 0; row < to.count; ++row) {
      float* __restrict out = to.run<float>(row, plane);
      const auto in = [&](int tap) { return from.run<In>(table.input(row, tap), plane); };
      if (length < kLanes) {
        for (int i = 0; i < length; ++i) {
          float sum = table.weight(row, 0) * to_float(in(0)[i]);
          for (int tap = 1; tap < taps; ++tap) sum += table.weight(row, tap) * to_float(in(tap)[i]);
          out[i] = sum;
        }
        continue;
      }
      cover(length, [&](int64_t i) ALWAYS_INLINE {
        Floats sum = table.weight(row, 0) * load_floats(in(0) + i);
        for (int tap = 1; tap < taps; ++tap)
          sum += table.weight(row, tap) * load_floats(in(tap) + i);
        store(out + i, sum);
      });
    }
  }
}

void filter_rows(const Rows& from, const TapTable& table, const Rows& to) {
  with_type(from.dtype, [&]<class In>(In) { filter_runs<In>(from, table, table.taps, to); });
}

void filter_columns(const Columns& from, int origin, const TapTable& table, int width,
                    const Columns& to) {
  for (int channel = 0; channel < from.planes * from.depth; ++channel) {
    const Floats* in = reinterpret_cast<const Floats*>(from.data) + from.channel_offset(channel);
    Floats* out = reinterpret_cast<Floats*>(to.data) + to.channel_offset(channel);
    for (int x = 0; x < width; ++x) {
      const auto term = [&](int tap) ALWAYS_INLINE {
        return table.weight(x, tap) * in[(table.input(x, tap) - origin) * from.depth];
      };
      Floats sum = term(0);
      for (int tap = 1; tap < table.taps; ++tap) sum += term(tap);
      out[x * to.depth] = sum;
    }
  }
}

}  // namespace
}  // namespace jax_dali
