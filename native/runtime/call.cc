#include "runtime/call.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>

#include "base/error.h"
#include "runtime/status.h"
#include "runtime/thread_pool.h"

namespace jax_dali {
namespace {

std::atomic<bool> closing = false;
std::atomic<int> running = 0;

// A forked child has none of the threads that were running calls.
[[maybe_unused]] const int kForkHandler = pthread_atfork(nullptr, nullptr, [] { running = 0; });

struct Running {
  Running() { ++running; }
  ~Running() {
    if (--running == 0 && closing) running.notify_all();
  }
};

// A large output is freshly mapped for each batch. With 4 KiB pages, its page faults cost more
// than resizing and normalising do.
void ask_for_huge_pages([[maybe_unused]] const Array& array) {
#if defined(MADV_HUGEPAGE)
  constexpr uintptr_t kHugePage = 2 << 20;
  const uintptr_t begin = reinterpret_cast<uintptr_t>(array.data), end = begin + array.bytes();
  const uintptr_t first = ceil_div(begin, kHugePage) * kHugePage,
                  last = end / kHugePage * kHugePage;
  if (first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_HUGEPAGE);
#endif
}

void zero_outputs(const Call& call, int64_t index) {
  for (const Batch& output : call.outputs) {
    if (!output.samples.empty()) continue;  // A list comes zeroed.
    if (const Array sample = output[index]; sample.bytes())
      std::memset(sample.data, 0, sample.bytes());
  }
}

int32_t run_sample(const Kernel& kernel, const Call& call, int64_t index, Arena& arena) {
  if (closing) return 0;
  int32_t status = 0;
  if (*call.inputs.front()[index].as<bool>()) {
    Sample sample(call, index, arena);
    try {
      kernel.run(sample);
      return 0;
    } catch (const std::bad_alloc&) {
      status = status_of(sample.blame("there is not enough memory for this sample"));
    } catch (const std::exception& error) {
      status = status_of(sample.blame(error.what()));
    }
  }
  zero_outputs(call, index);
  return status;
}

}  // namespace

std::span<const uint8_t> Sample::read(int64_t record, size_t limit) {
  if (record < 0 || record >= call_.dataset->size()) throw BadSample("there is no record ", record);
  record_ = record;
  return call_.dataset->read(record, arena, limit);
}

std::string Sample::blame(const char* cause) const {
  return record_ < 0 ? cause : concat(call_.dataset->name(record_), ": ", cause);
}

void run_call(const Kernel& kernel, const Call& call) {
  const Running guard;
  const Array& last = call.outputs.back().dense;
  const std::span statuses(last.as<int32_t>(), last.size());
  for (const Batch& output : call.outputs) ask_for_huge_pages(output.dense);

  const Work work = [&](int64_t index, Arena& arena) {
    statuses[index] = run_sample(kernel, call, index, arena);
  };
  if (kernel.threaded) {
    parallel_for(call.threads ? call.threads : available_cores(), statuses.size(), work);
  } else {
    serial_for(statuses.size(), work);
  }

  if (closing) throw std::runtime_error("the interpreter is shutting down");
  const auto bad = std::ranges::find_if(statuses, [](int32_t status) { return status != 0; });
  if (call.raises && bad != statuses.end()) throw BadSample(message_of(*bad));
}

void shut_down() {
  closing = true;
  while (const int count = running) running.wait(count);
}

}  // namespace jax_dali
