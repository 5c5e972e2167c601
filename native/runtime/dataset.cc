#include "runtime/dataset.h"

#include <mutex>
#include <stdexcept>
#include <unordered_map>

namespace jax_dali {
namespace {

struct Registry {
  std::mutex mutex;
  std::unordered_map<uint64_t, std::weak_ptr<Dataset>> by_hash;
};

Registry& registry() {
  static Registry& instance = *new Registry;  // XLA's threads may outlive static destructors.
  return instance;
}

}  // namespace

std::shared_ptr<Dataset> publish(uint64_t hash, std::shared_ptr<Dataset> dataset) {
  auto& [mutex, by_hash] = registry();
  const std::lock_guard lock(mutex);
  std::erase_if(by_hash, [](const auto& entry) { return entry.second.expired(); });
  if (auto equal = by_hash[hash].lock()) return equal;
  by_hash[hash] = dataset;
  return dataset;
}

std::shared_ptr<Dataset> find_dataset(uint64_t hash) {
  if (hash == 0) return nullptr;
  auto& [mutex, by_hash] = registry();
  const std::lock_guard lock(mutex);
  if (auto dataset = by_hash[hash].lock()) return dataset;
  throw std::runtime_error("this program reads a data set whose pipeline no longer exists");
}

}  // namespace jax_dali
