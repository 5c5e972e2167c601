// Runs a grid one block at a time. A thread runs alone until it reaches a barrier, where its fibre
// waits, so without a barrier it reads too early in one of the two orders.
#include <ucontext.h>

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <stdexcept>
#include <utility>
#include <vector>

#include "cuda/device.h"

dim3 gridDim, blockIdx, threadIdx;

namespace emulator {
namespace {

struct Fibre {
  ucontext_t context;
  unsigned thread;
  char stack[128 << 10];

  Fibre() {}  // Leaves the stack's pages untouched.
};

struct Block {
  const std::function<void()>& kernel;
  int threads, started = 0, finished = 0;
  ucontext_t scheduler = {};
  Fibre* running = nullptr;
  std::vector<Fibre*> waiting = {};
  std::vector<unsigned char> shared = {};
};

Block* block;

unsigned in_order(unsigned index, unsigned count) {
  return settings.backwards ? count - 1 - index : index;
}

// A thread that meets no barrier leaves its fibre to the next, as switching is slow.
void run_threads() {
  while (block->started < block->threads) {
    threadIdx.x = block->running->thread = in_order(block->started++, block->threads);
    block->kernel();
    ++block->finished;
  }
}

void resume(Fibre& fibre) {
  block->running = &fibre;
  threadIdx.x = fibre.thread;
  swapcontext(&block->scheduler, &fibre.context);
}

void start(Fibre& fibre) {
  getcontext(&fibre.context);
  fibre.context.uc_stack = {.ss_sp = fibre.stack, .ss_size = sizeof fibre.stack};
  fibre.context.uc_link = &block->scheduler;
  makecontext(&fibre.context, run_threads, 0);
  fibre.context.uc_stack = {};  // Or AddressSanitizer forgets the stack's bounds at each switch.
  resume(fibre);
}

void run_block(int threads, const std::function<void()>& kernel) {
  static std::deque<Fibre> fibres;
  Block state{kernel, threads};
  block = &state;
  for (size_t used = 0; state.started < threads; ++used) {
    start(used < fibres.size() ? fibres[used] : fibres.emplace_back());
  }
  while (!state.waiting.empty()) {
    if (state.finished) fail("some threads of a block skipped a barrier");
    for (Fibre* fibre : std::exchange(state.waiting, {})) resume(*fibre);
  }
}

}  // namespace

Settings settings;

CUstream_st* stream() { return reinterpret_cast<CUstream_st*>(&settings); }

void run_grid(dim3 blocks, int threads, CUstream_st* given, const std::function<void()>& kernel) {
  if (given != stream()) fail("a kernel is not on XLA's stream");
  if (blocks.x < 1 || blocks.x >> 31 || blocks.y < 1 || blocks.y > 65535 || blocks.z != 1 ||
      threads < 1 || threads > 1024) {
    throw std::runtime_error("invalid configuration argument");
  }
  gridDim = blocks;
  for (unsigned y = 0; y < blocks.y; ++y) {
    for (unsigned x = 0; x < blocks.x; ++x) {
      blockIdx = {in_order(x, blocks.x), in_order(y, blocks.y), 0};
      run_block(threads, kernel);
    }
  }
  std::fflush(stdout);
}

void* shared_memory(size_t bytes) {
  if (block->shared.empty()) block->shared.assign(bytes, settings.poison);
  return block->shared.data();
}

void fail(const char* problem) {
  std::fprintf(stderr, "CUDA emulator: %s\n", problem);
  std::abort();
}

}  // namespace emulator

void __syncthreads() {
  using emulator::block;
  block->waiting.push_back(block->running);
  swapcontext(&block->running->context, &block->scheduler);
}
