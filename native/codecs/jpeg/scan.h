// The entropy-coded data as plain bits, which can be read from any position.
#pragma once

#include <optional>
#include <span>

#include "codecs/jpeg/kernels.h"

namespace jax_dali::jpeg {

struct Scan {
  Bytes data;  // Zeros follow, for readers that overshoot.
  // The bit at which each restart interval begins, and then the end of the last.
  std::span<const uint32_t> interval_starts;
};

// Takes the bytes after the scan header, and removes stuffing and restart markers. Empty unless
// exactly the expected markers follow, up to the end marker.
std::optional<Scan> unstuff(Bytes stuffed, const Frame& frame, const Kernels& kernels,
                            Arena& arena);

}  // namespace jax_dali::jpeg
