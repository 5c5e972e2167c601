// The inverse DCT, on one block per group of a vector.
#pragma once

#include <array>

#include "codecs/jpeg/kernels.h"
#include "codecs/jpeg/kernels/simd.h"

namespace jax_dali::jpeg {
namespace {

template <class V>
using Eight = std::array<V, kBlockSide>;

// Cosines times 2^13 * sqrt(2). They are the library's factorisation multiplied out, rounding
// errors included, so that the sums are the same integers as there.
constexpr int16_t kOddWeights[4][4] = {{11363, 9633, 6437, 2260},
                                       {9633, -2259, -11362, -6436},
                                       {6437, -11362, 2261, 9633},
                                       {2260, -6436, 9633, -11363}};

template <int kHalf>
Eight<I32> transform_half(const Eight<I16>& in, int shift, int offset) {
  const I16 in04 = zip<kHalf>(in[0], in[4]), in26 = zip<kHalf>(in[2], in[6]);
  const I16 in13 = zip<kHalf>(in[1], in[3]), in57 = zip<kHalf>(in[5], in[7]);
  const int bias = (2 * offset + 1) << (shift - 1);
  const I32 sum = dot(in04, 8192, 8192) + bias, difference = dot(in04, 8192, -8192) + bias;
  const I32 outer = dot(in26, 10703, 4433), inner = dot(in26, 4433, -10704);
  const I32 even[4] = {sum + outer, difference + inner, difference - inner, sum - outer};
  Eight<I32> out;
  for (int i = 0; i < 4; ++i) {
    const int16_t* weights = kOddWeights[i];
    const I32 odd = dot(in13, weights[0], weights[1]) + dot(in57, weights[2], weights[3]);
    out[i] = (even[i] + odd) >> shift;
    out[7 - i] = (even[i] - odd) >> shift;
  }
  return out;
}

// The one-dimensional transform, across the eight vectors.
inline Eight<I16> transform(const Eight<I16>& in, int shift, int offset) {
  const Eight<I32> low = transform_half<0>(in, shift, offset);
  const Eight<I32> high = transform_half<1>(in, shift, offset);
  Eight<I16> out;
  for (int i = 0; i < kBlockSide; ++i) out[i] = narrow(low[i], high[i]);
  return out;
}

// A perfect shuffle of all elements in a group's place. Three of them transpose an 8 x 8 block.
template <class V, size_t kCount>
std::array<V, kCount> riffle(const std::array<V, kCount>& in) {
  std::array<V, kCount> out;
  for (size_t i = 0; i < kCount / 2; ++i) {
    out[2 * i] = zip<0>(in[i], in[i + kCount / 2]);
    out[2 * i + 1] = zip<1>(in[i], in[i + kCount / 2]);
  }
  return out;
}

inline void store_columns(const Eight<I16>& columns, uint8_t* out, int64_t stride) {
  std::array<U8, 4> bytes;
  for (int i = 0; i < 4; ++i) bytes[i] = narrow(columns[2 * i], columns[2 * i + 1]);
  bytes = riffle(riffle(riffle(bytes)));
  for (int i = 0; i < 4; ++i) {
    // Each group holds two rows of its block.
    const U64 rows =
        shuffle(U64(bytes[i]), U64{}, [](int j) { return j % kGroups * 2 + j / kGroups; });
    memcpy(out + 2 * i * stride, &rows, kVectorBytes / 2);
    memcpy(out + (2 * i + 1) * stride, reinterpret_cast<const char*>(&rows) + kVectorBytes / 2,
           kVectorBytes / 2);
  }
}

[[gnu::flatten]] inline bool inverse_dct(BlockRow blocks, const uint16_t* quantizers, uint8_t* out,
                                         int64_t stride) {
  Eight<U16> scales;
  for (int y = 0; y < kBlockSide; ++y) {
    scales[y] = U16(load_groups([&](int) { return quantizers + y * kBlockSide; }));
  }
  U16 range{};
  for (int x = 0; x < blocks.count; x += kGroups) {
    const int16_t* block[kGroups];
    for (int i = 0; i < kGroups; ++i) {
      const int pair = blocks.per_mcu - 1;
      block[i] =
          blocks.first + (((x + i) >> pair) * blocks.mcu_blocks + ((x + i) & pair)) * kBlockSize;
    }
    Eight<I16> rows;
    for (int y = 0; y < kBlockSide; ++y) {
      rows[y] = I16(U16(load_groups([&](int i) { return block[i] + y * kBlockSide; })) * scales[y]);
    }
    rows = transform(rows, 11, 0);
    for (const I16& row : rows) range |= U16(row) + 0x4000;
    store_columns(transform(riffle(riffle(riffle(rows))), 18, 128), out + x * kBlockSide, stride);
  }
  // Pictures stay below a third of this. Beyond it the library overflows, in ways of its own.
  uint64_t all = 0;
  for (int i = 0; i < kLength<U64>; ++i) all |= U64(range)[i];
  return (all & 0x8000800080008000) == 0;
}

}  // namespace
}  // namespace jax_dali::jpeg
