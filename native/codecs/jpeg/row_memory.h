// Remembers where the rows of MCUs start in each scan that has been indexed, so that later epochs
// need not read the blocks above a region, or to its right. One memory serves all threads.
#pragma once

#include "codecs/jpeg/index.h"

namespace jax_dali::jpeg {

// A hash of everything that the entries depend on. A file that changes gets another key.
using ScanKey = std::array<uint64_t, 2>;

ScanKey key_of(Bytes header, const Scan& scan);

// One entry per row, or null.
const Entry* recall_rows(ScanKey key, const Frame& frame, Arena& arena);

// Takes an entry for every MCU. Does nothing once the budget is spent: each epoch reads every file
// once, so evicting one to admit another would gain nothing.
void remember_rows(ScanKey key, const Frame& frame, const Entry* entries);

// Returns the number of files forgotten.
size_t forget_rows();

}  // namespace jax_dali::jpeg
