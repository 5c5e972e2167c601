// What the region decoder needs to know of a header.
#pragma once

#include <cstdint>
#include <optional>

#include "base/portable.h"
#include "codecs/decoder.h"

struct jpeg_decompress_struct;

namespace jax_dali::jpeg {

inline constexpr int kBlockSide = 8, kBlockSize = 64;
inline constexpr int kMaxComponents = 3, kMaxMcuBlocks = 6;

// A Huffman code as the file lists it.
struct CodeList {
  const uint8_t* counts;  // Of each length, at indices 1 to 16.
  const uint8_t* symbols;

  bool operator==(const CodeList&) const = default;
};

struct Component {
  int blocks_across, blocks_down;  // In one MCU.
  int first_block;                 // Its place in the MCU.
  const uint16_t* quantizers;
  CodeList dc, ac;
};

// Grey, or YCbCr with one block of each chroma per MCU (minimum coded unit).
struct Frame {
  int height, width;
  int mcus_down, mcus_across;
  int restart_interval;  // In MCUs. All of them if the file has no restart markers.
  int component_count;
  Component components[kMaxComponents];
  int mcu_blocks;
  int component_of_block[kMaxMcuBlocks];

  int mcu_count() const { return mcus_down * mcus_across; }
};

// Empty unless the file is a sequential, Huffman-coded JPEG of a common kind, in one scan. The
// frame points into `info`.
std::optional<Frame> describe_frame(const jpeg_decompress_struct& info);

}  // namespace jax_dali::jpeg
