#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "base/random.h"

namespace jax_dali {

// The element at `position` of a random permutation of [0, length), without building it.
//
// A Feistel network permutes the next power of four. Applying it again until the value is in
// range (cycle walking) restricts it to a permutation of [0, length).
inline uint32_t shuffled(uint32_t position, uint32_t length, uint64_t key) {
  constexpr int kRounds = 8;
  // Halves of under four bits would make some short permutations likelier than others.
  const int half = std::max<int>(4, (std::bit_width(length - 1) + 1) / 2);
  const uint32_t mask = (1u << half) - 1;
  do {
    uint32_t left = position >> half, right = position & mask;
    for (uint64_t round = 0; round < kRounds; ++round) {
      left ^= mix(key ^ (round << 32 | right)) & mask;
      std::swap(left, right);
    }
    position = left << half | right;
  } while (position >= length);
  return position;
}

}  // namespace jax_dali
