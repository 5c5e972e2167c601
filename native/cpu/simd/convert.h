// Changes of type, with and without normalisation.
#pragma once

#include "cpu/simd/vector.h"

namespace jax_dali {
namespace {

template <class In, class Out>
void normalize_runs(const Rows from, const AffineTable table, const Rows to) {
  const int length = from.run_length(), last = length - kLanes,
            last_phase = last % from.run_channels;
  for (int plane = 0; plane < from.planes; ++plane) {
    const float* offsets = table.offsets + plane * (table.period + kLanes);
    const float* gains = table.gains + plane * (table.period + kLanes);
    for (int row = 0; row < from.count; ++row) {
      const In* in = from.run<In>(row, plane);
      Out* out = to.run<Out>(row, plane);
      const auto step = [&](int64_t i, int64_t phase) ALWAYS_INLINE {
        store_floats(out + i, (load_floats(in + i) - load_floats(offsets + phase)) *
                                  load_floats(gains + phase));
      };
      if (last < 0) {
        for (int i = 0; i < length; ++i) {
          out[i] = from_float<Out>(Affine{offsets[i], gains[i]}(to_float(in[i])));
        }
        continue;
      }
      for (int64_t i = 0, phase = 0; i < last; i += kLanes) {
        step(i, phase);
        phase = phase + kLanes == table.period ? 0 : phase + kLanes;
      }
      step(last, last_phase);
    }
  }
}

void normalize(const Rows& from, const AffineTable& table, const Rows& to) {
  if (from.dtype == DType::kUint8) {
    with_type(to.dtype, [&]<class Out>(Out) { normalize_runs<uint8_t, Out>(from, table, to); });
  } else {
    with_type(from.dtype, [&]<class In>(In) { normalize_runs<In, float>(from, table, to); });
  }
}

template <class Out>
void convert_runs(const Rows from, const Rows to) {
  const int length = from.run_length();
  for (int plane = 0; plane < from.planes; ++plane) {
    for (int row = 0; row < from.count; ++row) {
      const float* in = from.run<float>(row, plane);
      Out* out = to.run<Out>(row, plane);
      if (length < kLanes) {
        for (int i = 0; i < length; ++i) out[i] = from_float<Out>(in[i]);
      } else {
        cover(length, [&](int64_t i) ALWAYS_INLINE { store_floats(out + i, load_floats(in + i)); });
      }
    }
  }
}

void convert(const Rows& from, const Rows& to) {
  with_type(to.dtype, [&]<class Out>(Out) { convert_runs<Out>(from, to); });
}

}  // namespace
}  // namespace jax_dali
