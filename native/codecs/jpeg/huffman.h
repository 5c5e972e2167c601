// Huffman decoding as an automaton that never branches.
//
// A decoder that branches at the end of each block, or on a long code, mispredicts about once per
// block, and each look-up waits for the one before. Here every step is the same few instructions,
// so several streams can take turns and fill one another's waits.
#pragma once

#include <cstdint>
#include <cstring>

#include "base/portable.h"
#include "codecs/jpeg/frame.h"

namespace jax_dali::jpeg {

// How one look-up moves on.
struct Move {
  uint8_t bits;     // How many to consume.
  uint8_t advance;  // What to add to the state: as a rule, the number of coefficients passed.
};

// The one or two coefficients that it passes.
struct Values {
  int8_t first;  // The very next coefficient, if another follows. Otherwise zero.
  uint8_t shift;
  uint16_t bias;

  // The look-up covers its sign, so its other bits need only be added.
  HOST_DEVICE int16_t last(uint64_t window) const { return (window >> shift) + bias; }
};

// A state is `kStatesPerBlock * block + k`, for a block of the MCU with `k` coefficients behind
// it. These advances lead to ranges of further states, which record what happened at `k`.
inline constexpr int kEndOfBlock = 64, kLongCode = 128, kBadCode = 192;
inline constexpr int kStatesPerBlock = 256, kMaxStates = kStatesPerBlock * kMaxMcuBlocks;

inline constexpr int kMaxLookups = 1 << 15;

enum Mode {
  kDecode,  // Writes coefficients.
  kSkip,    // Only finds the ends of blocks.
};

struct Automaton {
  // Where each state looks up the stream, and by how many bits.
  int32_t table[2][kMaxStates];
  uint8_t shift[2][kMaxStates];
  // The state to which the advance is added.
  uint32_t base[kMaxStates];
  // Where in the block the coefficients just before and just after a state go. A step that lacks
  // one writes a zero to a place that has had no coefficient yet.
  uint8_t place[kMaxStates], next_place[kMaxStates];
  // How many bytes the output moves on when a state is reached.
  int64_t stride[2][kMaxStates];

  // After this many blocks the codes repeat, and the states with them.
  int period;
  Move moves[kMaxLookups];
  Values values[kMaxLookups];

  // The index into `moves` and `values` for the bits at the top of `window`.
  HOST_DEVICE uint32_t look_up(Mode mode, size_t state, uint64_t window) const {
    return table[mode][state] + static_cast<uint32_t>(window >> shift[mode][state]);
  }
};

// A window has 56 bits or more. A long code takes up to 27, after a step that took none.
inline constexpr int kStepsPerWindow = 3, kMaxStepBits = 18;

HOST_DEVICE inline uint64_t load_big_endian(const uint8_t* bytes) {
  // Compilers make one instruction of this form, and not of a loop.
  const auto at = [&](int i) { return uint64_t{bytes[i]} << (56 - 8 * i); };
  return at(0) | at(1) | at(2) | at(3) | at(4) | at(5) | at(6) | at(7);
}

HOST_DEVICE inline int count_trailing_zeros(uint64_t value) {
#if defined(__CUDA_ARCH__)
  return __ffsll(value) - 1;
#else
  return __builtin_ctzll(value);
#endif
}

struct Cursor {
  uint32_t bit = 0, state = 0;

  HOST_DEVICE bool met_bad_code() const { return state % kStatesPerBlock >= kBadCode; }
};

// Reads on from a cursor for up to kStepsPerWindow steps.
class Reader {
 public:
  // Starting from the base state forgets a long code, which is then found again: it must not be
  // the first step.
  HOST_DEVICE Reader(const Automaton& automaton, const uint8_t* data, Cursor cursor)
      : window_((load_big_endian(data + cursor.bit / 8) | 1) << cursor.bit % 8),
        start_(cursor.bit & ~7),
        state_(automaton.base[cursor.state]) {}

  HOST_DEVICE Cursor cursor() const {
    return {start_ + count_trailing_zeros(window_), static_cast<uint32_t>(state_)};
  }

  // Writes to `block`, which starts as zeros, and moves on when that is complete.
  HOST_DEVICE void step(const Automaton& automaton, int16_t*& block) {
    const size_t index = automaton.look_up(kDecode, state_, window_);
    const Values& values = automaton.values[index];
    block[automaton.next_place[state_]] = values.first;
    const int16_t last = values.last(window_);
    move(automaton, index);
    block[automaton.place[state_]] = last;
    move_on(block, automaton.stride[kDecode][state_]);
  }

  // Lists the bits at which blocks end.
  HOST_DEVICE void step(const Automaton& automaton, uint32_t*& block_end) {
    move(automaton, automaton.look_up(kSkip, state_, window_));
    *block_end = cursor().bit;
    move_on(block_end, automaton.stride[kSkip][state_]);
  }

 private:
  HOST_DEVICE void move(const Automaton& automaton, size_t index) {
    window_ <<= automaton.moves[index].bits;
    state_ = automaton.base[state_] + automaton.moves[index].advance;
  }

  template <class T>
  HOST_DEVICE static void move_on(T*& pointer, int64_t bytes) {
    pointer = reinterpret_cast<T*>(reinterpret_cast<char*>(pointer) + bytes);
  }

  uint64_t window_;  // Its lowest set bit counts the bits consumed, which saves a register.
  uint32_t start_;
  size_t state_;
};

// Reads only the difference of DC coefficients that starts a block.
class DcReader {
 public:
  // For the given block of each MCU.
  HOST_DEVICE DcReader(const Automaton& automaton, int block)
      : automaton_(automaton), state_(block % automaton.period * kStatesPerBlock) {}

  HOST_DEVICE int16_t read(const uint8_t* data, uint32_t bit) const {
    const uint64_t window = load_big_endian(data + bit / 8) << bit % 8;
    uint32_t index = automaton_.look_up(kDecode, state_, window);
    if (automaton_.moves[index].advance == kLongCode) {
      index = automaton_.look_up(kDecode, state_ + kLongCode, window);
    }
    return automaton_.values[index].last(window);
  }

 private:
  const Automaton& automaton_;
  int state_;
};

}  // namespace jax_dali::jpeg
