// Mirroring, and changes between interleaved and planar channels.
#pragma once

#include "cpu/simd/vector.h"

namespace jax_dali {
namespace {

// What happens to a group of pixels, which fills one vector for each channel.
struct Move {
  int from_channels, to_channels;
  bool from_planar, to_planar, mirrors;
};

// The shuffle that adds the elements of input vector `input` to output vector `output`.
template <int kPixels>
constexpr std::array<int, kPixels> merge_order(Move move, int input, int output) {
  std::array<int, kPixels> order{};
  for (int lane = 0; lane < kPixels; ++lane) {
    const int at = output * kPixels + lane;
    const int channel = move.to_planar ? output : at % move.to_channels;
    const int x = move.to_planar ? lane : at / move.to_channels;
    const int pixel = move.mirrors ? kPixels - 1 - x : x;
    const int source =
        move.from_planar ? channel * kPixels + pixel : pixel * move.from_channels + channel;
    const bool takes = channel < move.from_channels && source / kPixels == input;
    order[lane] = takes ? kPixels + source % kPixels : lane;
  }
  return order;
}

template <int kCount, class Visitor>
ALWAYS_INLINE inline void for_constants(Visitor&& visit) {
  if constexpr (kCount > 1) for_constants<kCount - 1>(visit);
  visit(Constant<kCount - 1>());
}

template <class T, int kPixels, Move kMove>
void move_groups(const Rows from, const Rows to) {
  using V = Vector<T, kPixels>;
  for (int row = 0; row < to.count; ++row) {
    cover<kPixels>(to.width, [&](int64_t x) ALWAYS_INLINE {
      const int64_t from_x = kMove.mirrors ? to.width - kPixels - x : x;
      V in[kMove.from_channels];
      UNROLL for (int i = 0; i < kMove.from_channels; ++i) {
        in[i] = load<V>(kMove.from_planar
                            ? from.run<T>(row, i) + from_x
                            : from.run<T>(row, 0) + from_x * kMove.from_channels + i * kPixels);
      }
      for_constants<kMove.to_channels>([&]<int kOut>(Constant<kOut>) ALWAYS_INLINE {
        V out = {};
        for_constants<kMove.from_channels>([&]<int kIn>(Constant<kIn>) ALWAYS_INLINE {
          out = shuffle<merge_order<kPixels>(kMove, kIn, kOut)>(out, in[kIn]);
        });
        store(kMove.to_planar ? to.run<T>(row, kOut) + x
                              : to.run<T>(row, 0) + x * kMove.to_channels + kOut * kPixels,
              out);
      });
    });
  }
}

template <class T, int kPixels, int kFrom, int kTo>
void move_channels(const Rows& from, bool mirrors, const Rows& to) {
  const auto move = [&]<bool kFromPlanar, bool kToPlanar>() {
    mirrors ? move_groups<T, kPixels, Move{kFrom, kTo, kFromPlanar, kToPlanar, true}>(from, to)
            : move_groups<T, kPixels, Move{kFrom, kTo, kFromPlanar, kToPlanar, false}>(from, to);
  };
  if (from.planes > 1) return move.template operator()<true, false>();
  if (to.planes > 1) return move.template operator()<false, true>();
  move.template operator()<false, false>();
}

template <class T>
void move_elements(const Rows from, bool mirrors, const Rows to) {
  const int64_t step = mirrors ? -from.run_channels : from.run_channels;
  const int64_t first = mirrors ? from.run_length() - from.run_channels : 0;
  for (int row = 0; row < to.count; ++row) {
    for (int c = 0; c < to.channels(); ++c) {
      T* out = to.planes > 1 ? to.run<T>(row, c) : to.run<T>(row, 0) + c;
      if (c >= from.channels()) {
        for (int x = 0; x < to.width; ++x) out[x * to.run_channels] = 0;
        continue;
      }
      const T* in = from.planes > 1 ? from.run<T>(row, c) : from.run<T>(row, 0) + c;
      for (int x = 0; x < to.width; ++x) out[x * to.run_channels] = in[first + x * step];
    }
  }
}

Rows plane_of(Rows rows, int plane) {
  rows.data = rows.run(0, plane);
  rows.planes = 1;
  return rows;
}

void mirror_pixels(const Rows from, const Rows to) {
  const int64_t bytes = to.pixel_bytes();
  for (int row = 0; row < to.count; ++row) {
    for (int x = 0; x < to.width; ++x) {
      memcpy(to.run(row, 0) + x * bytes, from.run(row, 0) + (to.width - 1 - x) * bytes, bytes);
    }
  }
}

// AVX2 cannot move small elements between the halves of a vector.
template <class T, int kBytes = VECTOR_BYTES == 32 && sizeof(T) < 4 ? 16 : VECTOR_BYTES>
void rearrange_as(const Rows& from, bool mirrors, const Rows& to) {
  constexpr int kPixels = kBytes / sizeof(T);
  if constexpr (kPixels > 16) {
    if (to.width < kPixels) return rearrange_as<T, 16>(from, mirrors, to);
  }
  if (to.width < kPixels) return move_elements<T>(from, mirrors, to);
  if (from.run_channels > 1 || to.run_channels > 1) {
    const auto is = [&](int a, int b) { return from.channels() == a && to.channels() == b; };
    if (is(3, 3)) return move_channels<T, kPixels, 3, 3>(from, mirrors, to);
    if (is(3, 4)) return move_channels<T, kPixels, 3, 4>(from, mirrors, to);
    if (is(4, 4)) return move_channels<T, kPixels, 4, 4>(from, mirrors, to);
  } else if (mirrors && from.planes == to.planes) {
    for (int plane = 0; plane < to.planes; ++plane) {
      move_groups<T, kPixels, Move{1, 1, true, true, true}>(plane_of(from, plane),
                                                            plane_of(to, plane));
    }
    return;
  }
  move_elements<T>(from, mirrors, to);
}

void rearrange(const Rows& from, bool mirrors, const Rows& to) {
  if (mirrors && from.run_channels == to.run_channels && to.run_channels > 4)
    return mirror_pixels(from, to);
  switch (size_of(from.dtype)) {
    case 1:
      return rearrange_as<uint8_t>(from, mirrors, to);
    case 2:
      return rearrange_as<uint16_t>(from, mirrors, to);
    case 4:
      return rearrange_as<uint32_t>(from, mirrors, to);
    default:
      return move_elements<uint64_t>(from, mirrors, to);
  }
}

}  // namespace
}  // namespace jax_dali
