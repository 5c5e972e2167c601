// The inner loops of a pass. The headers in simd/ implement them once for every instruction set.
#pragma once

#include <cstddef>

#include "image/pass.h"

namespace jax_dali {

// Rows of pixels. Each row is `planes` runs of adjacent elements: one run if the channels are
// interleaved, and otherwise one for each channel.
struct Rows {
  std::byte* data;
  DType dtype;
  int count, width;
  int planes, run_channels;          // Their product is the number of channels.
  int64_t row_stride, plane_stride;  // In bytes.

  int channels() const { return planes * run_channels; }
  int run_length() const { return width * run_channels; }
  int64_t pixel_bytes() const { return int64_t{run_channels} * size_of(dtype); }
  int64_t run_bytes() const { return width * pixel_bytes(); }
  bool is_arranged_like(const Rows& other) const {
    return planes == other.planes && run_channels == other.run_channels;
  }

  template <class T = std::byte>
  T* run(int row, int plane) const {
    return reinterpret_cast<T*>(data + row * row_stride + plane * plane_stride);
  }

  Rows first(int rows) const {
    Rows part = *this;
    part.count = rows;
    return part;
  }

  Rows row(int index) const {
    Rows part = first(1);
    part.data += index * row_stride;
    return part;
  }

  Rows columns(Interval kept) const {
    Rows part = *this;
    part.data += kept.begin * pixel_bytes();
    part.width = kept.size();
    return part;
  }
};

// The inputs and weights of consecutive outputs along one axis. Those of one tap are adjacent.
struct TapTable {
  int* inputs;
  float* weights;
  int taps;
  int64_t stride;

  int input(int output, int tap) const { return inputs[tap * stride + output]; }
  float weight(int output, int tap) const { return weights[tap * stride + output]; }
  TapTable from(int output) const { return {inputs + output, weights + output, taps, stride}; }
};

// A band of `lanes` rows on its side: one vector of floats for each element of a row, with one row
// in each lane. Filtering along a row then takes whole vectors, whatever the scale.
struct Columns {
  float* data;
  int planes, run_channels;
  int64_t plane_stride;  // In vectors.

  int64_t channel_offset(int channel) const {
    return planes > 1 ? channel * plane_stride : channel;
  }
};

// The normalisation of each element of a run, which repeats after `period`, a whole number of
// vectors. Each plane has `period + lanes` entries.
struct AffineTable {
  float* offsets;
  float* gains;
  int64_t period;
};

inline constexpr int kMaxLanes = 16;

// Beyond this, a band reads too many rows at once for the cache and the prefetcher.
inline constexpr int kFewTaps = 6;

struct Kernels {
  const char* name;
  int lanes;

  // For the real outputs of `axis`, with inputs counted from the first that it needs. The last
  // is repeated, to fill a whole number of vectors.
  void (*tabulate)(const Axis& axis, const TapTable& table);

  // Each row of `to`, in float32, becomes a weighted sum of rows of `from`.
  void (*filter_rows)(const Rows& from, const TapTable& table, const Rows& to);

  // The same for `lanes` rows, which are transposed before they leave the registers. Takes uint8 or
  // float32, at most `kFewTaps` taps, and runs of a vector or more.
  void (*filter_to_columns)(const Rows& from, const TapTable& table, const Columns& to);

  // Writes `width` pixels of `from`'s channels. `from` starts at input `origin`.
  void (*filter_columns)(const Columns& from, int origin, const TapTable& table, int width,
                         const Columns& to);

  // Into `lanes` rows of float32 or uint8, where a run shorter than a vector is overrun.
  void (*to_rows)(const Columns& from, const Rows& to);

  // Changes the layout and the direction, but not the type. Added channels are zero.
  void (*rearrange)(const Rows& from, bool mirrors, const Rows& to);

  // From uint8, or to float32.
  void (*normalize)(const Rows& from, const AffineTable& table, const Rows& to);

  // From float32.
  void (*convert)(const Rows& from, const Rows& to);
};

extern const Kernels kBaselineKernels, kAvx2Kernels, kAvx512Kernels;

// The widest that this processor runs and JAX_DALI_ISA allows.
const Kernels& kernels();

}  // namespace jax_dali
