// Views as the rows that kernels take.
#pragma once

#include "base/arena.h"
#include "cpu/kernels.h"

namespace jax_dali {

inline constexpr int64_t kCacheLine = 64;

// Some rows of one plane of one frame.
struct Band {
  int frame, z;
  Interval rows;
};

template <class T>
T round_up(T value, T multiple) {
  return ceil_div(value, multiple) * multiple;
}

inline bool is_interleaved(const View& view) {
  return view.stride[kChannels] == 1 && view.stride[kWidth] == view.shape[kChannels];
}

// Whether the elements of a row are adjacent, in one run or in one for each channel.
inline bool has_runs(const View& view) {
  return is_interleaved(view) || view.stride[kWidth] == 1 || view.shape[kWidth] == 1;
}

inline View narrowed(View view, int axis, Interval kept) {
  view.data += kept.begin * view.stride[axis] * size_of(view.dtype);
  view.shape[axis] = kept.size();
  return view;
}

inline Rows rows_of(const View& view, const Band& band) {
  const int size = size_of(view.dtype), channels = view.shape[kChannels];
  const int run_channels = is_interleaved(view) ? channels : 1;
  return {view.data + view.offset(band.frame, band.z, band.rows.begin, 0, 0) * size,
          view.dtype,
          band.rows.size(),
          view.shape[kWidth],
          is_interleaved(view) ? 1 : channels,
          run_channels,
          view.stride[kHeight] * size,
          view.stride[kChannels] * size};
}

// Room for rows that are arranged like `rows`, where each run is aligned and may be overrun.
inline Rows scratch_like(Rows rows, DType dtype, int count, Arena& arena) {
  rows.dtype = dtype;
  rows.count = count;
  rows.plane_stride = round_up(rows.run_bytes(), kCacheLine) + kCacheLine;
  // An odd number of lines, so that the rows fall in different sets of the cache.
  rows.row_stride = rows.plane_stride * rows.planes | kCacheLine;
  rows.data = arena.allocate<std::byte>(rows.row_stride * count);
  return rows;
}

inline void prefetch(const Rows& rows, Interval which) {
  const int64_t bytes = rows.run_bytes();
  for (int row = which.begin; row < which.end; ++row) {
    for (int plane = 0; plane < rows.planes; ++plane) {
      const std::byte* run = rows.run(row, plane);
      for (int64_t i = 0; i < bytes; i += kCacheLine) __builtin_prefetch(run + i, 0, 2);
    }
  }
  asm volatile("");  // GCC drops calls to a function that only prefetches.
}

inline void copy_rows(const Rows& from, const Rows& to) {
  const int64_t bytes = to.run_bytes();
  for (int plane = 0; plane < to.planes; ++plane) {
    if (from.row_stride == bytes && to.row_stride == bytes) {
      memcpy(to.run(0, plane), from.run(0, plane), bytes * to.count);
      continue;
    }
    for (int row = 0; row < to.count; ++row)
      memcpy(to.run(row, plane), from.run(row, plane), bytes);
  }
}

}  // namespace jax_dali
