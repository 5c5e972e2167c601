#pragma once

#include <string>
#include <vector>

#include "runtime/dataset.h"

namespace jax_dali {

// One record per file.
class Files final : public Dataset {
 public:
  static constexpr int64_t kMaxBytes = (int64_t{1} << 31) - 1;

  // Each of `names` ends with a zero byte, and is absolute or relative to `root`.
  Files(std::string root, std::string names);

  int64_t size() const override { return starts_.size(); }
  std::string name(int64_t index) const override;
  std::span<const uint8_t> read(int64_t index, Arena& arena, size_t limit) const override;

 private:
  std::string root_, names_;
  std::vector<size_t> starts_;
};

}  // namespace jax_dali
