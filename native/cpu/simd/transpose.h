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

void to_columns(const Rows& rows, const Columns& to) {
  const Rows from = rows;
  for (int plane = 0; plane < from.planes; ++plane) {
    Floats* out = reinterpret_cast<Floats*>(to.data) + plane * to.plane_stride;
    for (int64_t i = 0; i < from.run_length(); i += kLanes) {
      Floats block[kLanes];
      UNROLL for (int k = 0; k < kLanes; ++k) block[k] = load_floats(from.run<float>(k, plane) + i);
      transpose(block);
      UNROLL for (int k = 0; k < kLanes; ++k) out[i + k] = block[k];
    }
  }
}

// Four bytes travel through the transposition as one float.
template <class Out>
ALWAYS_INLINE inline Floats packed(const Floats* columns) {
  if constexpr (std::is_same_v<Out, float>) return *columns;
  const auto byte = [&](int i) ALWAYS_INLINE { return rounded_to_bytes(columns[i]) << 8 * i; };
  return Floats((byte(0) & 0xff) | byte(1) | byte(2) | byte(3));
}

template <class Out>
void to_runs(const Columns from, const Rows to) {
  constexpr int kPack = sizeof(float) / sizeof(Out);
  for (int plane = 0; plane < to.planes; ++plane) {
    const Floats* in = reinterpret_cast<const Floats*>(from.data) + plane * from.plane_stride;
    for (int64_t i = 0; i < to.run_length(); i += kLanes * kPack) {
      Floats block[kLanes];
      UNROLL for (int k = 0; k < kLanes; ++k) block[k] = packed<Out>(in + i + k * kPack);
      transpose(block);
      UNROLL for (int k = 0; k < kLanes; ++k) store(to.run<Out>(k, plane) + i, block[k]);
    }
  }
}

void to_rows(const Columns& from, const Rows& to) {
  to.dtype == DType::kUint8 ? to_runs<uint8_t>(from, to) : to_runs<float>(from, to);
}

}  // namespace
}  // namespace jax_dali
