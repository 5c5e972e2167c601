#pragma once

#include <atomic>

#include "cpu/rows.h"
#include "runtime/thread_pool.h"

namespace jax_dali {

// Gives each band of `height` rows of `output` to a worker. Each thread that joins in makes one
// worker, so scratch memory does not grow with the number of bands.
template <class MakeWorker>
void for_each_band(const View& input, const View& output, int height, Arena& arena,
                   const MakeWorker& make_worker) {
  // About 100 us of work, which is several times what waking a thread costs.
  constexpr double kElementsPerThread = 1 << 20;
  const Shape shape = output.shape;
  const int per_plane = ceil_div(shape[kHeight], height);
  const int64_t count = int64_t{per_plane} * shape[kDepth] * shape[kFrames];
  std::atomic<int64_t> next = 0;
  const auto work = [&](int64_t, Arena& scratch) {
    if (next >= count) return;
    const auto worker = make_worker(scratch);
    for (int64_t index; (index = next.fetch_add(1, std::memory_order_relaxed)) < count;) {
      const int plane = index / per_plane, top = index % per_plane * height;
      const Interval rows{top, top + min(height, shape[kHeight] - top)};
      worker.run({plane / shape[kDepth], plane % shape[kDepth], rows});
    }
  };
  const int64_t threads =
      min<double>(count, (input.shape.size() + shape.size()) / kElementsPerThread);
  threads > 1 ? share_work(threads, work) : work(0, arena);
}

}  // namespace jax_dali
