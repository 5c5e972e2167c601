// Finds where every block of a scan starts, without decoding it, and so checks the whole scan.
#pragma once

#include <array>

#include "codecs/jpeg/kernels.h"
#include "codecs/jpeg/scan.h"

namespace jax_dali::jpeg {

// All that is needed to start decoding at an MCU.
struct Entry {
  uint32_t bit;
  std::array<int16_t, kMaxComponents> dc;  // Of each component's previous block.

  bool operator==(const Entry&) const = default;
};

// A checked scan, and the means to read it.
struct Stream {
  const Frame& frame;
  const Scan& scan;
  const Automaton& automaton;
  const Kernels& kernels;
};

// An entry for every MCU. Null if the scan has a bad code or ends early.
const Entry* index_scan(const Stream& stream, Arena& arena);

}  // namespace jax_dali::jpeg
