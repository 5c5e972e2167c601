// Drops the zero that follows each 0xff of a scan.
#pragma once

#include "codecs/jpeg/kernels/simd.h"

namespace jax_dali::jpeg {
namespace {

[[gnu::flatten]] inline void unstuff(const uint8_t*& input, const uint8_t* end, uint8_t*& output) {
  constexpr int kChunk = 64;
  const uint8_t* in = input;
  uint8_t* out = output;
  for (; end - in > 2 * kChunk; in += kChunk, out += kChunk) {
    uint64_t dropped = find_bytes(in - 1, 0xff);
    if (dropped & ~find_bytes(in, 0)) break;
    memcpy(out, in, kChunk);
    // A quarter of all chunks have such a zero, so a branch would often be mispredicted. With
    // none, the copy lands after this chunk and is overwritten.
    do {
      const int at = std::countr_zero(dropped);
      memcpy(out + at, in + at + 1, kChunk);
      out -= dropped != 0;
      dropped &= dropped - 1;
    } while (dropped);
  }
  input = in;
  output = out;
}

}  // namespace
}  // namespace jax_dali::jpeg
