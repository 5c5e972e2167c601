// Random image files, and random damage to them.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace jax_dali::fuzz {

using File = std::vector<uint8_t>;

class Random {
 public:
  explicit Random(uint32_t seed) : engine_(seed) {}

  int below(size_t end) { return engine_() % end; }
  int between(int first, int last) { return first + below(last - first + 1); }
  bool one_in(int count) { return below(count) == 0; }

 private:
  std::mt19937 engine_;
};

struct Sample {
  File file;
  bool is_common;  // The region decoder must not hand it to the library.
};

Sample make_jpeg(Random& random);
Sample make_png(Random& random);
File mutate(File file, Random& random);

}  // namespace jax_dali::fuzz
