// The inner loops, built once per instruction set. All builds give the same results.
#pragma once

#include <span>

#include "codecs/jpeg/lanes.h"

namespace jax_dali::jpeg {

// Vector loops take this many blocks at most, and round their counts up.
inline constexpr int kBlocksPerVector = 4;

// Blocks that are neighbours in the picture, as they lie among the coefficients of a row of MCUs.
struct BlockRow {
  const int16_t* first;
  int count;
  int per_mcu;  // 1 or 2.
  int mcu_blocks;
};

// A row of chroma at full height lies between two stored rows, nearer to one.
struct ChromaRows {
  const uint8_t *near, *far;
};

struct Kernels {
  const char* name;
  // Copies without the zero after each 0xff, and moves both pointers. It reads `in[-1]`, and stops
  // somewhere before a marker or the end.
  void (*unstuff)(const uint8_t*& in, const uint8_t* end, uint8_t*& out);
  Advance<uint32_t> skip;
  Advance<int16_t> decode;
  // Writes eight rows of samples. False if the coefficients are too large to come from a picture.
  bool (*inverse_dct)(BlockRow blocks, const uint16_t* quantizers, uint8_t* out, int64_t stride);
  // Doubles the width. It also reads the samples on either side.
  void (*widen)(ChromaRows rows, int count, int even_bias, int odd_bias, uint8_t* out);
  // Keeps the width.
  void (*blend)(ChromaRows rows, int count, int bias, uint8_t* out);
  void (*to_rgb)(const uint8_t* y, const uint8_t* cb, const uint8_t* cr, int count, uint8_t* out);
};

// Those that this processor can run, fastest first.
std::span<const Kernels* const> supported_kernels();

}  // namespace jax_dali::jpeg
