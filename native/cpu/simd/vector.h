// Vectors of VECTOR_BYTES bytes. Intrinsics stand in where GCC makes poor code of the plain form.
#pragma once

#include "cpu/simd/prelude.h"

namespace jax_dali {
namespace {

constexpr int kLanes = VECTOR_BYTES / sizeof(float);

template <class T, int kCount>
struct VectorOf {
  typedef T Type __attribute__((vector_size(sizeof(T) * kCount)));
};

template <class T, int kCount = kLanes>
using Vector = typename VectorOf<T, kCount>::Type;
using Floats = Vector<float>;
using Words = Vector<uint32_t>;
using Ints = Vector<int32_t>;

template <int kValue>
using Constant = std::integral_constant<int, kValue>;

template <class V>
ALWAYS_INLINE inline V load(const void* from) {
  V vector;
  memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class V>
ALWAYS_INLINE inline void store(void* to, V vector) {
  memcpy(to, &vector, sizeof vector);
}

// Lane `i` of the result is lane `kSource(i)` of `a` followed by `b`.
template <auto kSource, class V, int... kIndex>
ALWAYS_INLINE inline V shuffle(V a, V b, std::integer_sequence<int, kIndex...>) {
  return __builtin_shufflevector(a, b, kSource[kIndex]...);
}

template <auto kSource, class V>
ALWAYS_INLINE inline V shuffle(V a, V b) {
  return shuffle<kSource>(a, b, std::make_integer_sequence<int, kSource.size()>());
}

// The low bits of each lane are `from_float<T>` of it. For uint8, the next two bytes are zero.
template <class T>
ALWAYS_INLINE inline Words rounded(Floats value) {
  const Floats low = Floats{} + std::numeric_limits<T>::min();
  const Floats high = Floats{} + std::numeric_limits<T>::max();
#if VECTOR_BYTES == 64
  value = _mm512_maskz_min_ps(0xffff, _mm512_maskz_max_ps(0xffff, value, low), high);
#elif VECTOR_BYTES == 32
  value = _mm256_min_ps(_mm256_max_ps(value, low), high);
#elif defined(__x86_64__)
  value = _mm_min_ps(_mm_max_ps(value, low), high);
#else
  value = value > low ? value : low;
  value = value < high ? value : high;
#endif
  // Floats from 2^23 to 2^24 are the integers.
  return Words(value + (std::is_signed_v<T> ? 0x1.8p23f : 0x1p23f));
}

template <class T>
constexpr bool kIsSmallInteger = std::is_integral_v<T> && sizeof(T) < 4 && !std::is_same_v<T, bool>;

template <class T>
ALWAYS_INLINE inline Floats load_floats(const T* from) {
  if constexpr (kIsSmallInteger<T>) {
    return __builtin_convertvector(__builtin_convertvector(load<Vector<T>>(from), Ints), Floats);
  } else {
    float values[kLanes];
    KEEP_LOOP for (int i = 0; i < kLanes; ++i) values[i] = to_float(from[i]);
    return load<Floats>(values);
  }
}

ALWAYS_INLINE inline Floats load_floats(const float* from) { return load<Floats>(from); }

ALWAYS_INLINE inline Floats load_floats(const uint8_t* from) {
#if VECTOR_BYTES == 64
  const Ints values = Ints(_mm512_maskz_cvtepu8_epi32(0xffff, load<__m128i>(from)));
#elif VECTOR_BYTES == 32
  const Ints values = Ints(_mm256_cvtepu8_epi32(_mm_loadu_si64(from)));
#else
  using Bytes = Vector<uint8_t, 16>;
  using Shorts = Vector<uint16_t, 8>;
  const Bytes bytes = Bytes(Words{load<uint32_t>(from)});
  const Shorts shorts = Shorts(__builtin_shufflevector(bytes, Bytes{}, 0, 16, 1, 17, 2, 18, 3, 19,
                                                       4, 20, 5, 21, 6, 22, 7, 23));
  const Ints values = Ints(__builtin_shufflevector(shorts, Shorts{}, 0, 8, 1, 9, 2, 10, 3, 11));
#endif
  return __builtin_convertvector(values, Floats);
}

template <class T>
ALWAYS_INLINE inline void store_floats(T* to, Floats values) {
  if constexpr (kIsSmallInteger<T>) {
    store(to, __builtin_convertvector(rounded<T>(values), Vector<T>));
  } else {
    float from[kLanes];
    store(from, values);
    KEEP_LOOP for (int i = 0; i < kLanes; ++i) to[i] = from_float<T>(from[i]);
  }
}

ALWAYS_INLINE inline void store_floats(float* to, Floats values) { store(to, values); }

ALWAYS_INLINE inline void store_floats(Bfloat16* to, Floats values) {
  const Words bits = Words(values), rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  store(to, __builtin_convertvector(values == values ? rounded : 0x7fc0, Vector<uint16_t>));
}

#if VECTOR_BYTES > 16
ALWAYS_INLINE inline Floats load_floats(const Float16* from) {
#if VECTOR_BYTES == 64
  return _mm512_maskz_cvtph_ps(0xffff, load<__m256i>(from));
#else
  return _mm256_cvtph_ps(load<__m128i>(from));
#endif
}

ALWAYS_INLINE inline void store_floats(Float16* to, Floats values) {
  // The instruction would keep a NaN's payload.
  values = values == values ? values : Floats(Words(values) & 0xffc00000);
#if VECTOR_BYTES == 64
  store(to, _mm512_maskz_cvtps_ph(0xffff, values, _MM_FROUND_TO_NEAREST_INT));
#else
  store(to, _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
#endif
}
#endif

// Covers [0, count) with steps of `kStep`, without passing its end: the last step overlaps.
template <int kStep = kLanes, class Step>
ALWAYS_INLINE inline void cover(int count, Step&& step) {
  const int last = count - kStep;
  for (int64_t i = 0; i < last; i += kStep) step(i);
  step(last);
}

// Calls `visit` with `count`, from 1 to `kMost`, as a constant, so that its loops unroll.
template <int kMost, class Visitor>
ALWAYS_INLINE inline void with_constant(int count, Visitor&& visit) {
  if constexpr (kMost > 1) {
    if (count < kMost) return with_constant<kMost - 1>(count, visit);
  }
  visit(Constant<kMost>());
}

}  // namespace
}  // namespace jax_dali
