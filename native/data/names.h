#pragma once

#include <algorithm>

#include "runtime/dataset.h"

namespace jax_dali {

// The names of another data set's records, as records.
class Names final : public Dataset {
 public:
  explicit Names(std::shared_ptr<Dataset> named) : named_(std::move(named)) {}

  int64_t size() const override { return named_->size(); }
  std::string name(int64_t index) const override { return named_->name(index); }

  std::span<const uint8_t> read(int64_t index, Arena& arena, size_t limit) const override {
    const std::string text = name(index).substr(0, limit);
    uint8_t* bytes = arena.allocate<uint8_t>(text.size());
    return {bytes, std::copy(text.begin(), text.end(), bytes)};
  }

 private:
  std::shared_ptr<Dataset> named_;
};

}  // namespace jax_dali
