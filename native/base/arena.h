// Scratch memory that lives for one sample.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>
#include <vector>

namespace jax_dali {

// A worker reuses one block from sample to sample, so it stays in cache and takes no page faults.
// What does not fit in the block is freed at the next reset: an outlier costs its own size, once.
class Arena {
 public:
  // Vector loops may read and write this far past the end of an allocation.
  static constexpr size_t kSlack = 128;

  // Uninitialised, and aligned to a cache line.
  template <class T>
  T* allocate(size_t count) {
    const size_t bytes = (count * sizeof(T) + kSlack + kAlignment - 1) / kAlignment * kAlignment;
    if (bytes > kBlockSize - used_) {
      return reinterpret_cast<T*>(overflow_.emplace_back(new_block(bytes)).get());
    }
    used_ += bytes;
    return reinterpret_cast<T*>(block_.get() + used_ - bytes);
  }

  // Ends the life of every allocation.
  void reset() {
    used_ = 0;
    overflow_.clear();
  }

 private:
  static constexpr size_t kAlignment = 64;
#if defined(__SANITIZE_ADDRESS__)
  // The sanitizer sees each allocation's bounds.
  static constexpr size_t kBlockSize = 0;

  struct Free {
    void operator()(std::byte* block) const {
      operator delete(block, std::align_val_t{kAlignment});
    }
  };
  using Block = std::unique_ptr<std::byte, Free>;

  static Block new_block(size_t bytes) {
    return Block(static_cast<std::byte*>(operator new(bytes, std::align_val_t{kAlignment})));
  }
#else
  static constexpr size_t kBlockSize = size_t{48} << 20;  // Only touched pages are resident.

  struct Free {
    size_t bytes;
    void operator()(std::byte* block) const { munmap(block, bytes); }
  };
  using Block = std::unique_ptr<std::byte, Free>;

  // malloc would keep freed blocks of up to 32 MiB, for each thread.
  static Block new_block(size_t bytes) {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    return Block(static_cast<std::byte*>(pages), Free{bytes});
  }
#endif

  Block block_ = new_block(kBlockSize);
  size_t used_ = 0;
  std::vector<Block> overflow_;
};

}  // namespace jax_dali
