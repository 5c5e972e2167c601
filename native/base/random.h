#pragma once

#include <cstdint>

#include "base/portable.h"

namespace jax_dali {

// A bijection in which each input bit affects every output bit (the SplitMix64 finaliser).
HOST_DEVICE constexpr uint64_t mix(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

// The draws of one sample. Unlike <random>'s distributions, they are the same on every platform.
class Random {
 public:
  HOST_DEVICE explicit Random(uint64_t seed) : state_(mix(seed)) {}

  HOST_DEVICE uint64_t bits() { return mix(state_ += 0x9e3779b97f4a7c15); }

  HOST_DEVICE double uniform(double low, double high) {
    return low + (high - low) * (bits() >> 11) * 0x1p-53;
  }

  HOST_DEVICE int below(int limit) { return static_cast<int>((bits() >> 32) * limit >> 32); }

 private:
  uint64_t state_;
};

}  // namespace jax_dali
