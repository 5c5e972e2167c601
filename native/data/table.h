#pragma once

#include "base/error.h"
#include "runtime/dataset.h"

namespace jax_dali {

// Records of one size, in memory. It keeps large tables, such as labels, out of compiled programs.
class Table final : public Dataset {
 public:
  Table(std::string bytes, int64_t rows) : bytes_(std::move(bytes)), rows_(rows) {}

  int64_t size() const override { return rows_; }
  std::string name(int64_t index) const override { return concat("row ", index); }

  std::span<const uint8_t> read(int64_t index, Arena&, size_t limit) const override {
    const size_t width = bytes_.size() / rows_;
    return {reinterpret_cast<const uint8_t*>(bytes_.data()) + index * width,
            std::min(width, limit)};
  }

 private:
  std::string bytes_;
  int64_t rows_;
};

}  // namespace jax_dali
