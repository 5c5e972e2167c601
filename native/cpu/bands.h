// Splits a pass among the threads that are idle.
#pragma once

#include <atomic>
#include <exception>

#include "cpu/rows.h"
#include "runtime/thread_pool.h"

namespace jax_dali {

// Shared work must not throw, yet a thread may fail to get its scratch memory.
template <class Task>
void share_and_rethrow(int64_t threads, const Task& task) {
  std::atomic_flag failed;
  std::exception_ptr failure;
  share_work(threads, [&](int64_t, Arena& arena) {
    try {
      task(arena);
    } catch (...) {
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

// Gives each band of `height` rows of `output` to a worker. Each thread that joins in makes one
// worker, so scratch memory does not grow with the number of bands.
template <class MakeWorker>
void for_each_band(const View& input, const View& output, int height, Arena& arena,
                   const MakeWorker& make_worker) {
  // About 100 us of a resize, which is several times what waking a thread costs.
  constexpr double kElementsPerThread = 1 << 20;
  const Shape shape = output.shape;
  const int per_plane = (shape[kHeight] - 1) / height + 1;
  const int count = per_plane * shape[kDepth] * shape[kFrames];
  const int threads = min<double>(count, (input.shape.size() + shape.size()) / kElementsPerThread);
  // Neighbouring bands share cache lines and inputs, so a thread takes several at a time.
  const int64_t turn = threads > 1 ? ceil_div(count, 4 * threads) : count;
  std::atomic<int64_t> next = 0;
  const auto task = [&](Arena& scratch) {
    if (next >= count) return;
    const auto worker = make_worker(scratch);
    for (int64_t first; (first = next.fetch_add(turn)) < count;) {
      for (int index = first; index < min<int64_t>(first + turn, count); ++index) {
        const int plane = index / per_plane, top = index % per_plane * height;
        const Interval rows{top, top + min(height, shape[kHeight] - top)};
        worker.run({plane / shape[kDepth], plane % shape[kDepth], rows});
      }
    }
  };
  threads > 1 ? share_and_rethrow(threads, task) : task(arena);
}

}  // namespace jax_dali
