// Compiled once per instruction set, with KERNELS naming the result. Every entry is flattened: a
// shared inline function left out of line might be linked into code for an older processor.
#include "codecs/jpeg/kernels.h"

#include "codecs/jpeg/kernels/color.h"
#include "codecs/jpeg/kernels/idct.h"
#include "codecs/jpeg/kernels/unstuff.h"

namespace jax_dali::jpeg {
namespace {

// The lanes alternate step by step. Giving each a whole window in turn measured a tenth slower.
template <class Out, size_t... kI>
void advance_all(const Automaton& automaton, const uint8_t* data, Lane<Out>* lanes,
                 std::index_sequence<kI...>) {
  Cursor cursor[] = {lanes[kI].cursor...};
  Out* out[] = {lanes[kI].out...};
  do {
    Reader reader[] = {Reader(automaton, data, cursor[kI])...};
#pragma GCC unroll kStepsPerWindow
    for (int step = 0; step < kStepsPerWindow; ++step) (reader[kI].step(automaton, out[kI]), ...);
    ((cursor[kI] = reader[kI].cursor()), ...);
  } while (!(lanes[kI].is_done(cursor[kI], out[kI]) || ...));
  ((lanes[kI].cursor = cursor[kI], lanes[kI].out = out[kI]), ...);
}

template <class Out, size_t kCount = kLanes>
[[gnu::flatten, gnu::noinline]] void advance(const Automaton& automaton, const uint8_t* data,
                                             std::span<Lane<Out>> lanes) {
  if constexpr (kCount > 1) {
    if (lanes.size() < kCount) return advance<Out, kCount - 1>(automaton, data, lanes);
  }
  advance_all(automaton, data, lanes.data(), std::make_index_sequence<kCount>{});
}

}  // namespace

extern const Kernels KERNELS{
    KERNELS_NAME, unstuff, advance<uint32_t>, advance<int16_t>, inverse_dct, widen, blend, to_rgb};

}  // namespace jax_dali::jpeg
