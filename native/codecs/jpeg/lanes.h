// Keeps several independent streams in flight on one core.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "codecs/jpeg/huffman.h"

namespace jax_dali::jpeg {

// A step waits about 16 cycles for its look-ups. More lanes than this only spill registers.
inline constexpr int kLanes = 5;

// Lanes are checked once per window, so they may write to this many blocks from `out_end` on.
inline constexpr int kOvershoot = kStepsPerWindow;

// `Out` is int16_t to decode blocks, and uint32_t to skip them.
template <class Out>
struct Lane {
  Cursor cursor;
  Out* out;
  Out* out_end;
  uint32_t end_bit;  // Only for skipping: blocks that are decoded are known to end.
  int id;

  bool is_done() const { return is_done(cursor, out); }
  bool is_done(Cursor at, const Out* written) const {
    return written >= out_end || (std::is_same_v<Out, uint32_t> && at.bit >= end_bit);
  }
};

// Advances all lanes until one is done.
template <class Out>
using Advance = void (*)(const Automaton&, const uint8_t* data, std::span<Lane<Out>> lanes);

// `next(lane)` is called on each new lane, whose `out` is null, and then whenever it is done. It
// gives the lane more work, or returns false.
template <class Out>
void run_lanes(Advance<Out> advance, const Automaton& automaton, const uint8_t* data, auto&& next) {
  Lane<Out> lanes[kLanes]{};
  for (size_t count = kLanes;;) {
    for (size_t i = 0; i < count;) {
      if (!lanes[i].is_done()) {
        ++i;
      } else if (!next(lanes[i])) {
        lanes[i] = lanes[--count];
      }
    }
    if (count == 0) return;
    advance(automaton, data, {lanes, count});
  }
}

}  // namespace jax_dali::jpeg
