#pragma once

#include <cstdint>
#include <functional>

#include "base/arena.h"

namespace jax_dali {

// No other thread uses the arena meanwhile. Work must not throw.
using Work = std::function<void(int64_t index, Arena& arena)>;

// The cores that this process may use, by its affinity mask and its cgroup's quota.
int available_cores();

// Calls `work` for each index below `count`, and returns when all are done. Calls with the same
// `threads` share that many threads, first come first served, and the caller may be one of them.
void parallel_for(int threads, int64_t count, const Work& work);

// The same on the calling thread alone.
void serial_for(int64_t count, const Work& work);

// From within such work: lets threads that are idle take some of the `count` parts.
void share_work(int64_t count, const Work& work);

}  // namespace jax_dali
