// Chroma upsampling and the conversion to RGB, rounded as the library rounds them.
#pragma once

#include "codecs/jpeg/kernels.h"
#include "codecs/jpeg/kernels/simd.h"

namespace jax_dali::jpeg {
namespace {

// Four times the value between two rows.
inline I16 between(ChromaRows rows, int x) {
  return 3 * load_widened(rows.near + x) + load_widened(rows.far + x);
}

[[gnu::flatten]] inline void widen(ChromaRows rows, int count, int even_bias, int odd_bias,
                                   uint8_t* out) {
  for (int x = 0; x < count; x += kLength<I16>) {
    const I16 centre = 3 * between(rows, x);
    const I16 even = (centre + between(rows, x - 1) + static_cast<int16_t>(even_bias)) >> 4;
    const I16 odd = (centre + between(rows, x + 1) + static_cast<int16_t>(odd_bias)) >> 4;
    store(out + 2 * x, U16(even) | U16(odd) << 8);
  }
}

[[gnu::flatten]] inline void blend(ChromaRows rows, int count, int bias, uint8_t* out) {
  for (int x = 0; x < count; ++x) out[x] = (3 * rows.near[x] + rows.far[x] + bias) >> 2;
}

struct Rgb {
  I16 red, green, blue;
};

// JFIF's weights in fixed point, less the whole numbers that would not fit.
template <int kHalf>
Rgb convert_half(U8 luma, U8 blue_chroma, U8 red_chroma) {
  const auto half = [](U8 bytes) { return I16(zip<kHalf>(bytes, U8{})); };
  const I16 y = half(luma), cb = half(blue_chroma) - 128, cr = half(red_chroma) - 128;
  const auto green = [](I16 pairs) { return (dot(pairs, -22554, 18734) + 32768) >> 16; };
  return {y + cr + scale(cr, 13173), y - cr + narrow(green(zip<0>(cb, cr)), green(zip<1>(cb, cr))),
          y + cb + cb + scale(cb, -7471)};
}

// Each group's 16 pixels make 48 bytes. Stores the given third of them.
template <int kThird>
void store_third(U8 red, U8 green, U8 blue, uint8_t* out) {
  const U8 two = shuffle(red, green, [](int i) {
    const int byte = 16 * kThird + i % 16;
    return i / 16 * 16 + byte / 3 + (byte % 3 == 1 ? kVectorBytes : 0);
  });
  const U8 three = shuffle(two, blue, [](int i) {
    const int byte = 16 * kThird + i % 16;
    return byte % 3 == 2 ? i / 16 * 16 + byte / 3 + kVectorBytes : i;
  });
  for (int i = 0; i < kGroups; ++i) {
    memcpy(out + 48 * i + 16 * kThird, reinterpret_cast<const char*>(&three) + 16 * i, 16);
  }
}

[[gnu::flatten]] inline void to_rgb(const uint8_t* y, const uint8_t* cb, const uint8_t* cr,
                                    int count, uint8_t* out) {
  for (int x = 0; x < count; x += kVectorBytes) {
    const U8 luma = load<U8>(y + x), blue_chroma = load<U8>(cb + x), red_chroma = load<U8>(cr + x);
    const Rgb low = convert_half<0>(luma, blue_chroma, red_chroma);
    const Rgb high = convert_half<1>(luma, blue_chroma, red_chroma);
    const U8 red = narrow(low.red, high.red), green = narrow(low.green, high.green);
    const U8 blue = narrow(low.blue, high.blue);
    store_third<0>(red, green, blue, out + 3 * x);
    store_third<1>(red, green, blue, out + 3 * x);
    store_third<2>(red, green, blue, out + 3 * x);
  }
}

}  // namespace
}  // namespace jax_dali::jpeg
