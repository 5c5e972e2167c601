// The widest integer vectors of the instruction set being compiled for.
//
// A vector is a row of 16-byte groups. Operations that move elements keep them in their group,
// which is what processors do fast.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

#if defined(__SSE2__)
#include <immintrin.h>
#endif

namespace jax_dali::jpeg {
namespace {  // Each instruction set has its own copy.

static_assert(std::endian::native == std::endian::little);

#if defined(__AVX512BW__)
constexpr int kVectorBytes = 64;
#define X86(operation, a, b) _mm512_##operation(__m512i(a), __m512i(b))
#elif defined(__AVX2__)
constexpr int kVectorBytes = 32;
#define X86(operation, a, b) _mm256_##operation(__m256i(a), __m256i(b))
#elif defined(__SSE2__)
constexpr int kVectorBytes = 16;
#define X86(operation, a, b) _mm_##operation(__m128i(a), __m128i(b))
#else
constexpr int kVectorBytes = 16;
#endif

constexpr int kGroups = kVectorBytes / 16;

using U8 = uint8_t __attribute__((vector_size(kVectorBytes)));
using I16 = int16_t __attribute__((vector_size(kVectorBytes)));
using U16 = uint16_t __attribute__((vector_size(kVectorBytes)));
using I32 = int32_t __attribute__((vector_size(kVectorBytes)));
using U64 = uint64_t __attribute__((vector_size(kVectorBytes)));

template <class V>
constexpr int kLength = sizeof(V) / sizeof(V{}[0]);

template <class V>
V load(const void* from) {
  V vector;
  memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class V>
void store(void* to, V vector) {
  memcpy(to, &vector, sizeof vector);
}

// Element `i` is element `source(i)` of `a` followed by `b`.
template <class V, class Source>
V shuffle(V a, V b, Source) {
  return [&]<int... kI>(std::integer_sequence<int, kI...>) {
#if defined(__clang__)
    return __builtin_shufflevector(a, b, Source{}(kI)...);
#else
    return __builtin_shuffle(a, b, V{Source{}(kI)...});
#endif
  }(std::make_integer_sequence<int, kLength<V>>{});
}

// Alternates the elements of the first (0) or second (1) halves of the groups of `a` and `b`.
template <int kHalf, class V>
V zip(V a, V b) {
  return shuffle(a, b, [](int i) {
    constexpr int kGroup = kLength<V> / kGroups;
    return i / kGroup * kGroup + kHalf * kGroup / 2 + i % kGroup / 2 + i % 2 * kLength<V>;
  });
}

// Loads group `i` from `address(i)`.
I16 load_groups(auto&& address) {
#if defined(__AVX2__)
  const auto group = [&](int i) { return load<__m128i>(address(i)); };
#endif
#if defined(__AVX512BW__)
  __m512i groups = _mm512_inserti32x4(_mm512_castsi128_si512(group(0)), group(1), 1);
  return I16(_mm512_inserti32x4(_mm512_inserti32x4(groups, group(2), 2), group(3), 3));
#elif defined(__AVX2__)
  return I16(_mm256_set_m128i(group(1), group(0)));
#else
  return load<I16>(address(0));
#endif
}

// Loads half a vector of bytes.
inline I16 load_widened(const uint8_t* from) {
#if defined(__AVX512BW__)
  return I16(_mm512_cvtepu8_epi16(load<__m256i>(from)));
#elif defined(__AVX2__)
  return I16(_mm256_cvtepu8_epi16(load<__m128i>(from)));
#else
  return I16(zip<0>(U8(U64{load<uint64_t>(from)}), U8{}));
#endif
}

// Compilers do not find the instructions below from their portable forms.

// `a * first + b * second` for each pair (a, b).
inline I32 dot(I16 pairs, int16_t first, int16_t second) {
#if defined(X86)
  return I32(X86(madd_epi16, pairs, I32{} + (second * 65536 + static_cast<uint16_t>(first))));
#else
  return (I32(pairs) << 16 >> 16) * first + (I32(pairs) >> 16) * second;
#endif
}

#if !defined(X86)
template <class To, int kLowest, int kHighest, class From>
To saturate(From a, From b) {
  const auto limit = [](From v) { return To(v < kLowest ? kLowest : v > kHighest ? kHighest : v); };
  return shuffle(limit(a), limit(b), [](int i) { return 2 * i; });
}
#endif

// Each group takes that of `a` and then that of `b`, saturated.
inline I16 narrow(I32 a, I32 b) {
#if defined(X86)
  return I16(X86(packs_epi32, a, b));
#else
  return saturate<I16, INT16_MIN, INT16_MAX>(a, b);
#endif
}

inline U8 narrow(I16 a, I16 b) {
#if defined(X86)
  return U8(X86(packus_epi16, a, b));
#else
  return saturate<U8, 0, UINT8_MAX>(a, b);
#endif
}

// `value * weight / 2^15`, rounded half up.
inline I16 scale(I16 value, int16_t weight) {
#if defined(__SSSE3__)
  return I16(X86(mulhrs_epi16, value, I16{} + weight));
#else
  const auto half = [&](I16 pairs) { return dot(pairs, weight, 1 << 14) >> 15; };
  return narrow(half(zip<0>(value, I16{} + 1)), half(zip<1>(value, I16{} + 1)));
#endif
}

// One bit for each of 64 bytes: whether it equals `value`.
inline uint64_t find_bytes(const uint8_t* bytes, uint8_t value) {
#if defined(__AVX512BW__)
  return X86(cmpeq_epi8_mask, load<U8>(bytes), U8{} + value);
#else
  uint64_t found = 0;
  for (int i = 0; i < 64; i += kVectorBytes) {
    const auto equal = load<U8>(bytes + i) == value;
#if defined(__AVX2__)
    found |= uint64_t{static_cast<uint32_t>(_mm256_movemask_epi8(__m256i(equal)))} << i;
#else
    // The product adds up the bytes, each of which holds its own bit.
    const U64 bits = U64(equal) & 0x8040201008040201;
    for (int j = 0; j < 2; ++j) found |= bits[j] * 0x0101010101010101 >> 56 << (i + 8 * j);
#endif
  }
  return found;
#endif
}

#undef X86

}  // namespace
}  // namespace jax_dali::jpeg
