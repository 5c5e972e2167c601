#include "runtime/status.h"

#include <deque>
#include <mutex>
#include <unordered_map>

#include "base/random.h"

namespace jax_dali {
namespace {

constexpr size_t kRemembered = 1 << 16;

struct Messages {
  std::mutex mutex;
  std::unordered_map<int32_t, std::string> by_status;
  std::deque<int32_t> temporary;
};

Messages& messages() {
  static Messages& instance = *new Messages;  // Workers may outlive static destructors.
  return instance;
}

}  // namespace

void define_status(int32_t status, std::string message) {
  const std::lock_guard lock(messages().mutex);
  messages().by_status[status] = std::move(message);
}

int32_t status_of(std::string message, bool permanent) {
  auto& [mutex, by_status, temporary] = messages();
  const std::lock_guard lock(mutex);
  for (uint64_t hash = std::hash<std::string>{}(message);; hash = mix(hash + 1)) {
    const int32_t status = static_cast<int32_t>(hash >> 33) | kFirstHashedStatus;
    const auto [entry, added] = by_status.try_emplace(status, message);
    if (entry->second != message) continue;
    if (added && !permanent) temporary.push_back(status);
    if (temporary.size() > kRemembered) {
      by_status.erase(temporary.front());
      temporary.pop_front();
    }
    return status;
  }
}

std::string message_of(int32_t status) {
  const std::lock_guard lock(messages().mutex);
  const auto entry = messages().by_status.find(status);
  return entry == messages().by_status.end() ? "a sample failed" : entry->second;
}

}  // namespace jax_dali
