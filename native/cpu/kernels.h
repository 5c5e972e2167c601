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
  int planes, depth;                 // Their product is the number of channels.
  int64_t row_stride, plane_stride;  // In bytes.

  int channels() const { return planes * depth; }
  int run_length() const { return width * depth; }
  int64_t run_bytes() const { return int64_t{run_length()} * size_of(dtype); }

  template <class T = std::byte>
  T* run(int row, int plane) const {
    return reinterpret_cast<T*>(data + row * row_stride + plane * plane_stride);
  }

  Rows columns(Interval kept) const {
    Rows part = *this;
    part.data += int64_t{kept.begin} * depth * size_of(dtype);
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
  int planes, depth;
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

struct Kernels {
  const char* name;
  int lanes;

  // For the real outputs of `axis`, with inputs counted from the first that it needs.
  void (*tabulate)(const Axis& axis, const TapTable& table);

  // Each row of `to`, in float32, becomes a weighted sum of rows of `from`.
  void (*filter_rows)(const Rows& from, const TapTable& table, const Rows& to);

  // Both of these take `lanes` rows of scratch. Those that go in are float32; those that come out
  // are float32 or uint8, and are overrun by up to a vector.
  void (*to_columns)(const Rows& from, const Columns& to);
  void (*to_rows)(const Columns& from, const Rows& to);

  // Writes `width` pixels of `from`'s channels. `from` starts at input `origin`.
  void (*filter_columns)(const Columns& from, int origin, const TapTable& table, int width,
                         const Columns& to);

  // Changes the layout and the direction, but not the type. Added channels are zero.
  void (*rearrange)(const Rows& from, bool mirrors, const Rows& to);

  void (*normalize)(const Rows& from, const AffineTable& table, const Rows& to);

  // From float32.
  void (*convert)(const Rows& from, const Rows& to);
};

extern const Kernels kBaselineKernels, kAvx2Kernels, kAvx512Kernels;

// The widest that this processor runs and JAX_DALI_ISA allows.
const Kernels& kernels();

}  // namespace jax_dali
