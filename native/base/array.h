// Arrays as kernels see them, whoever owns the memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/dtype.h"

namespace jax_dali {

struct Array {
  static constexpr int kMaxRank = 8;

  std::byte* data = nullptr;
  DType dtype = DType::kUint8;
  int rank = 0;
  int64_t shape[kMaxRank] = {};
  int64_t stride[kMaxRank] = {};  // In elements.

  HOST_DEVICE int64_t size() const {
    int64_t count = 1;
    for (int axis = 0; axis < rank; ++axis) count *= shape[axis];
    return count;
  }

  HOST_DEVICE int64_t bytes() const { return size() * size_of(dtype); }

  template <class T>
  HOST_DEVICE T* as() const {
    return reinterpret_cast<T*>(data);
  }

  // One sample of a batch. A batch of one is shared by all samples.
  HOST_DEVICE Array operator[](int64_t index) const {
    Array sample{data + (shape[0] == 1 ? 0 : index * stride[0] * size_of(dtype)), dtype, rank - 1};
    for (int axis = 1; axis < rank; ++axis) {
      sample.shape[axis - 1] = shape[axis];
      sample.stride[axis - 1] = stride[axis];
    }
    return sample;
  }
};

}  // namespace jax_dali
