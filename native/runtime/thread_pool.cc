#include "runtime/thread_pool.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <cmath>
#include <condition_variable>
#include <csignal>
#include <fstream>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace jax_dali {
namespace {

class Pool;

// The pool in which this thread holds a place, and that place's arena.
thread_local Pool* current_pool = nullptr;
thread_local Arena* current_arena = nullptr;

// For work outside a pool, which touches little of it.
Arena& thread_arena() {
  thread_local Arena arena;
  return arena;
}

struct Job {
  const Work& work;
  const int64_t count;
  std::atomic<int64_t> next = 0;
  int threads = 0;
  bool claimed = false;  // Every index has been taken.
  std::condition_variable finished = {};

  void take_indices(Arena& arena, bool owns_arena) {
    for (int64_t index; (index = next.fetch_add(1, std::memory_order_relaxed)) < count;) {
      work(index, arena);
      if (owns_arena) arena.reset();
    }
  }
};

// Has `size` places. A caller that finds one free takes it, which saves small calls a hand-over.
// Arenas belong to the places, or each of XLA's many threads would come to fill one.
class Pool {
 public:
  explicit Pool(int size) : arenas_(size) {
    for (Arena& arena : arenas_) free_arenas_.push_back(&arena);
    for (int i = 0; i < size; ++i) std::thread(&Pool::serve, this).detach();
  }

  void run(Job& job) {
    std::unique_lock lock(mutex_);
    jobs_.push_back(&job);
    const bool nested = current_pool == this, joins = nested || !free_arenas_.empty();
    const int64_t free_places = std::ssize(free_arenas_) - (joins && !nested);
    for (int64_t i = std::min(free_places, job.count - joins); i > 0; --i) wake_.notify_one();
    if (joins) {
      join(job, lock);
      if (!jobs_.empty()) wake_.notify_one();
    }
    job.finished.wait(lock, [&] { return job.claimed && job.threads == 0; });
  }

 private:
  void serve() {
    sigset_t interrupts;  // They belong to the main thread, whose waits they must end.
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    pthread_sigmask(SIG_BLOCK, &interrupts, nullptr);
    for (std::unique_lock lock(mutex_);;) {
      wake_.wait(lock, [&] { return !jobs_.empty() && !free_arenas_.empty(); });
      join(*jobs_.front(), lock);
    }
  }

  void join(Job& job, std::unique_lock<std::mutex>& lock) {
    const bool takes_place = current_pool != this;
    if (takes_place) current_arena = free_arenas_.back(), free_arenas_.pop_back();
    ++job.threads;
    lock.unlock();
    takes_place ? work_in_place(job) : job.take_indices(*current_arena, false);
    lock.lock();
    if (takes_place) free_arenas_.push_back(current_arena);
    job.claimed = true;
    std::erase(jobs_, &job);
    if (--job.threads == 0) job.finished.notify_one();
  }

  void work_in_place(Job& job) {
    // XLA's threads flush subnormals to zero; a result must not depend on who computes it.
    std::fenv_t callers;
    std::fegetenv(&callers);
    std::fesetenv(FE_DFL_ENV);
    current_pool = this;
    job.take_indices(*current_arena, true);
    current_pool = nullptr;
    std::fesetenv(&callers);
  }

  std::vector<Arena> arenas_;
  std::vector<Arena*> free_arenas_;  // One for each free place.
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Job*> jobs_;
};

// Never destroyed: the threads sleep until the process ends.
Pool& pool_of(int size) {
  static std::mutex& mutex = *new std::mutex;
  static auto& pools = *new std::map<int, Pool>;
  const std::lock_guard lock(mutex);
  return pools.try_emplace(size, size).first->second;
}

int quota_in_cores() {
  double quota = 0, period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? static_cast<int>(std::ceil(quota / period)) : 1 << 20;
}

int allowed_cores() {
#if defined(__linux__)
  if (cpu_set_t mask; sched_getaffinity(0, sizeof mask, &mask) == 0) return CPU_COUNT(&mask);
#endif
  return std::max(1u, std::thread::hardware_concurrency());
}

}  // namespace

int available_cores() {
  static const int cores = std::min(allowed_cores(), quota_in_cores());
  return cores;
}

void parallel_for(int threads, int64_t count, const Work& work) {
  if (count == 0) return;
  Job job{work, count};
  pool_of(threads).run(job);
}

void serial_for(int64_t count, const Work& work) {
  Job{work, count}.take_indices(thread_arena(), true);
}

void share_work(int64_t count, const Work& work) {
  Job job{work, count};
  if (current_pool && count > 1) return current_pool->run(job);
  job.take_indices(current_pool ? *current_arena : thread_arena(), false);
}

}  // namespace jax_dali
