// The batch loop. A kernel handles one sample and knows nothing of XLA, Python or threads.
//
// Every call's first input is a bool per sample, false to skip it, and its last output is an int32
// status per sample (see status.h). The outputs of a skipped or failed sample are zeros.
#pragma once

#include <cstring>
#include <span>
#include <stdexcept>
#include <vector>

#include "base/array.h"
#include "runtime/dataset.h"

namespace jax_dali {

// One contiguous array with a leading batch axis, or a list of strided samples.
struct Batch {
  Array dense;
  std::vector<Array> samples = {};

  Array operator[](int64_t index) const { return samples.empty() ? dense[index] : samples[index]; }
};

struct Call {
  std::span<const int32_t> config;
  std::shared_ptr<Dataset> dataset;
  std::vector<Batch> inputs, outputs;
  int threads;  // 0 for every available core.
  bool raises;  // A bad sample fails the whole call.
};

class Sample {
 public:
  Sample(const Call& call, int64_t index, Arena& arena)
      : arena(arena), call_(call), index_(index) {}

  Array input(int number) const { return call_.inputs.at(number + 1)[index_]; }
  Array output(int number) const { return call_.outputs.at(number)[index_]; }

  bool output_is_dense(int number) const { return call_.outputs.at(number).samples.empty(); }

  template <class Config>
  Config config() const {
    if (call_.config.size_bytes() != sizeof(Config)) throw std::logic_error("wrong configuration");
    Config config;
    std::memcpy(&config, call_.config.data(), sizeof config);
    return config;
  }

  bool has_dataset() const { return call_.dataset != nullptr; }

  // Errors from here on name the record.
  std::span<const uint8_t> read(int64_t record, size_t limit = Dataset::kWhole);

  std::string blame(const char* cause) const;

  Arena& arena;

 private:
  const Call& call_;
  int64_t index_, record_ = -1;
};

struct Kernel {
  const char* name;
  void (*run)(Sample& sample);
  bool threaded;  // False if a sample takes less time than waking a thread.
};

void run_call(const Kernel& kernel, const Call& call);

// Makes running calls end early, waits for them, and refuses later ones. Release the GIL first.
void shut_down();

}  // namespace jax_dali
