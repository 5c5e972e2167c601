// Element types, and the conversions between them and float.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "base/portable.h"

namespace jax_dali {

// The numbers are those of `jax_dali.types.DALIDataType`.
enum class DType : int32_t {
  kUint8 = 0,
  kUint16 = 1,
  kUint32 = 2,
  kUint64 = 3,
  kInt8 = 4,
  kInt16 = 5,
  kInt32 = 6,
  kInt64 = 7,
  kFloat16 = 8,
  kFloat32 = 9,
  kFloat64 = 10,
  kBool = 11,
  kBfloat16 = 100,
};

HOST_DEVICE constexpr int size_of(DType type) {
  switch (type) {
    case DType::kUint8:
    case DType::kInt8:
    case DType::kBool:
      return 1;
    case DType::kUint16:
    case DType::kInt16:
    case DType::kFloat16:
    case DType::kBfloat16:
      return 2;
    case DType::kUint32:
    case DType::kInt32:
    case DType::kFloat32:
      return 4;
    default:
      return 8;
  }
}

template <class To, class From>
HOST_DEVICE inline To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

struct Float16 {
  uint16_t bits;
};

struct Bfloat16 {
  uint16_t bits;
};

template <class T>
HOST_DEVICE inline float to_float(T value) {
  return static_cast<float>(value);
}

HOST_DEVICE inline float to_float(Bfloat16 value) {
  return bit_cast<float>(uint32_t{value.bits} << 16);
}

HOST_DEVICE inline float to_float(Float16 value) {
  const uint32_t magnitude = (value.bits & 0x7fffu) << 13;
  // The product moves the exponent from one bias to the other.
  const uint32_t normal = bit_cast<uint32_t>(bit_cast<float>(magnitude | 0x10000000u) * 0x1p80f);
  const uint32_t subnormal = bit_cast<uint32_t>((value.bits & 0x3ff) * 0x1p-24f);
  const uint32_t bits = magnitude >= 0x0f800000u  ? magnitude | 0x7f800000u
                        : magnitude < 0x00800000u ? subnormal
                                                  : normal;
  return bit_cast<float>(bits | (value.bits & 0x8000u) << 16);
}

// Rounds to the nearest value, ties to even. Integers saturate, and NaN becomes their lowest.
template <class T>
HOST_DEVICE inline T from_float(float value) {
  if constexpr (std::is_same_v<T, Bfloat16>) {
    const uint32_t bits = bit_cast<uint32_t>(value);
    return {
        static_cast<uint16_t>(value != value ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
  } else if constexpr (std::is_same_v<T, Float16>) {
    const uint32_t bits = bit_cast<uint32_t>(value), magnitude = bits & 0x7fffffff;
    // Adding one half leaves a subnormal's bits, rounded, at the bottom of the mantissa.
    const uint32_t subnormal = bit_cast<uint32_t>(fabsf(value) + 0.5f) - 0x3f000000;
    const uint32_t normal = (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
    const uint32_t half = magnitude > 0x7f800000   ? 0x7e00
                          : magnitude < 0x38800000 ? subnormal
                                                   : min(normal, 0x7c00u);
    return {static_cast<uint16_t>(half | (bits >> 16 & 0x8000))};
  } else if constexpr (std::is_floating_point_v<T>) {
    return value;
  } else if constexpr (std::is_same_v<T, bool>) {
    return value != 0;
  } else {
    constexpr int kBits = 8 * sizeof(T) - std::is_signed_v<T>;
    constexpr T kHighest = static_cast<T>(~uint64_t{0} >> (64 - kBits));
    constexpr float kLowest =
        std::is_signed_v<T> ? static_cast<float>(-1 - static_cast<int64_t>(kHighest)) : 0.0f;
    if (value >= static_cast<float>(kHighest)) return kHighest;
    return static_cast<T>(rintf(value > kLowest ? value : kLowest));
  }
}

// Calls `visit` with a value of the C++ type that `type` names.
template <class Visitor>
HOST_DEVICE inline auto with_type(DType type, Visitor&& visit) {
  switch (type) {
    case DType::kUint8:
      return visit(uint8_t{});
    case DType::kUint16:
      return visit(uint16_t{});
    case DType::kUint32:
      return visit(uint32_t{});
    case DType::kUint64:
      return visit(uint64_t{});
    case DType::kInt8:
      return visit(int8_t{});
    case DType::kInt16:
      return visit(int16_t{});
    case DType::kInt32:
      return visit(int32_t{});
    case DType::kInt64:
      return visit(int64_t{});
    case DType::kFloat16:
      return visit(Float16{});
    case DType::kBfloat16:
      return visit(Bfloat16{});
    case DType::kFloat64:
      return visit(double{});
    case DType::kBool:
      return visit(bool{});
    default:
      return visit(float{});
  }
}

}  // namespace jax_dali
