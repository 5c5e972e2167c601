#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>

#include "base/arena.h"

namespace jax_dali {

// Records of bytes, read by index from any thread.
class Dataset {
 public:
  static constexpr size_t kWhole = std::numeric_limits<size_t>::max();

  virtual ~Dataset() = default;

  virtual int64_t size() const = 0;

  // What an error message calls the record.
  virtual std::string name(int64_t index) const = 0;

  // At most `limit` bytes from the record's start. Throws BadSample.
  virtual std::span<const uint8_t> read(int64_t index, Arena& arena, size_t limit) const = 0;
};

// Compiled programs name a data set by a hash of its content, so they can be cached on disk.
// Returns the data set that now has this name: an equal one that is still alive, or the one given.
std::shared_ptr<Dataset> publish(uint64_t hash, std::shared_ptr<Dataset> dataset);

// Null for the hash 0. Throws if the data set is gone.
std::shared_ptr<Dataset> find_dataset(uint64_t hash);

}  // namespace jax_dali
