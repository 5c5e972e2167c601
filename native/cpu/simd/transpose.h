// Turns a band of rows on its side, and back.
#pragma once

#include "cpu/simd/vector.h"

namespace jax_dali {
namespace {

// Within each `span` lanes, takes `group` lanes from two vectors in turn, out of one half of each.
constexpr std::array<int, kLanes> zip_order(int span, int group, int half) {
  std::array<int, kLanes> order{};
  for (int i = 0; i < kLanes; ++i) {
    const int turn = i % span / group;
    order[i] = turn % 2 * kLanes + i / span * span + half * span / 2 + turn / 2 * group + i % group;
  }
  return order;
}

// Zips vectors that are half a span apart, as often as it takes to transpose the groups.
template <int kSpan, int kGroup, int kDistance = kSpan / 2>
ALWAYS_INLINE inline void transpose_groups(Floats (&block)[kLanes]) {
  if constexpr (kDistance >= kGroup) {
    UNROLL for (int pair = 0; pair < kLanes / 2; ++pair) {
      const int i = pair + pair / kDistance * kDistance;
      const Floats a = block[i], b = block[i + kDistance];
      block[i] = shuffle<zip_order(kSpan, kGroup, 0)>(a, b);
      block[i + kDistance] = shuffle<zip_order(kSpan, kGroup, 1)>(a, b);
    }
    transpose_groups<kSpan, kGroup, kDistance / 2>(block);
  }
}

// Shuffles within 16 bytes and of whole 16 bytes are the cheap ones.
ALWAYS_INLINE inline void transpose(Floats (&block)[kLanes]) {
  transpose_groups<4, 1>(block);
  transpose_groups<kLanes, 4>(block);
}

template <class In>
void filter_runs_to_columns(const Rows from, const TapTable table, const Columns to) {
  for (int plane = 0; plane < from.planes; ++plane) {
    const In* in[kFewTaps][kLanes];
    for (int tap = 0; tap < table.taps; ++tap) {
      for (int k = 0; k < kLanes; ++k) in[tap][k] = from.run<In>(table.input(k, tap), plane);
    }
    Floats* out = reinterpret_cast<Floats*>(to.data) + plane * to.plane_stride;
    cover(from.run_length(), [&](int64_t i) ALWAYS_INLINE {
      const auto term = [&](int k, int tap) ALWAYS_INLINE {
        return table.weight(k, tap) * load_floats(in[tap][k] + i);
      };
      Floats block[kLanes];
      UNROLL for (int k = 0; k < kLanes; ++k) block[k] = term(k, 0);
      for (int tap = 1; tap < table.taps; ++tap) {
        UNROLL for (int k = 0; k < kLanes; ++k) block[k] += term(k, tap);
      }
      transpose(block);
      UNROLL for (int k = 0; k < kLanes; ++k) out[i + k] = block[k];
    });
  }
}

void filter_to_columns(const Rows& from, const TapTable& table, const Columns& to) {
  from.dtype == DType::kUint8 ? filter_runs_to_columns<uint8_t>(from, table, to)
                              : filter_runs_to_columns<float>(from, table, to);
}

// Four bytes travel through the transposition as one float.
template <class Out>
ALWAYS_INLINE inline Floats packed(const Floats* columns) {
  if constexpr (std::is_same_v<Out, float>) return *columns;
  const auto byte = [&](int i) ALWAYS_INLINE { return rounded<uint8_t>(columns[i]) << 8 * i; };
  return Floats((byte(0) & 0xff) | byte(1) | byte(2) | byte(3));
}

template <class Out>
void to_runs(const Columns from, const Rows to) {
  constexpr int kPack = sizeof(float) / sizeof(Out), kStep = kLanes * kPack;
  for (int plane = 0; plane < to.planes; ++plane) {
    const Floats* in = reinterpret_cast<const Floats*>(from.data) + plane * from.plane_stride;
    cover<kStep>(max(to.run_length(), kStep), [&](int64_t i) ALWAYS_INLINE {
      Floats block[kLanes];
      UNROLL for (int k = 0; k < kLanes; ++k) block[k] = packed<Out>(in + i + k * kPack);
      transpose(block);
      UNROLL for (int k = 0; k < kLanes; ++k) store(to.run<Out>(k, plane) + i, block[k]);
    });
  }
}

void to_rows(const Columns& from, const Rows& to) {
  to.dtype == DType::kUint8 ? to_runs<uint8_t>(from, to) : to_runs<float>(from, to);
}

}  // namespace
}  // namespace jax_dali
