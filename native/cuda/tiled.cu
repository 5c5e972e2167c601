// Resizes along height and width, with whatever else is in the pass.
//
// A block works out the weights of a tile's rows and columns. Then, a band of rows at a time, it
// filters vertically from the input into shared memory, and horizontally from there into the
// output. The sums are those of image/pixel.h, in the same order.
//
// The two halves meet in floats, so each picks its element type at run time.
#include "cuda/output.h"

namespace jax_dali::cuda {
namespace {

constexpr int kQuad = Tiling::kQuad;
constexpr int kColumnsInFlight = 4;  // With a quad of rows, sixteen loads for each tap.

static_assert(Tiling::kMaxHeight + Tiling::kMaxWidth <= kThreads);

// One wide access to shared memory serves four rows.
template <class T>
struct alignas(kQuad * sizeof(T)) QuadOf {
  T row[kQuad];
};
using Quad = QuadOf<float>;

// The tables are ordered by tap, then by output.
struct Shared {
  Quad row_weights[Tiling::kMaxWeights / kQuad];
  QuadOf<unsigned> row_offsets[Tiling::kMaxWeights / kQuad];
  float column_weights[Tiling::kMaxWeights];
  int first_columns[Tiling::kMaxWidth];
  Quad filtered[Tiling::kMaxQuads];  // By quad, then by source column, then by channel.
};

// Calls `visit(tap, its index, its weight)`. A padding output takes the taps of the nearest real
// one, which keeps the filters' loops free of tests.
template <class Visitor>
__device__ void for_each_tap(const Axis axis, int output, Visitor&& visit) {
  const Taps taps = axis.taps(clamp(output, axis.real.begin, axis.real.end - 1));
  const float gain = axis.filter.gain(taps);
#pragma unroll 1
  for (int tap = 0, count = axis.filter.tap_count(); tap < count; ++tap) {
    visit(tap, taps.first + tap, axis.filter.weight(taps, tap) * gain);
  }
}

__device__ bool overlap(Interval a, Interval b) {
  return max(a.begin, b.begin) < min(a.end, b.end);
}

class Tile {
 public:
  __device__ Tile(const Job& job, const Plan& plan, int plane, int top, int left)
      : job_(job), plan_(plan), shared_(shared_memory<Shared>()), plane_(job, plan, plane) {
    const Shape& room = job.output.first.shape;
    rows_ = {top, top + min(plan.tiling.height, ceil_div(room[kHeight] - top, kQuad) * kQuad)};
    columns_ = {left, min(left + plan.tiling.width, room[kWidth])};
  }

  __device__ void run() {
    fill_tables();
    __syncthreads();
    find_sources();
    for (int top = rows_.begin; top < rows_.end; top += plan_.tiling.band) {
      const Interval band{top, min(top + plan_.tiling.band, rows_.end)};
      const bool real = overlap(band, plane_.real) && overlap(columns_, axis(kWidth).real);
      if (real) filter_vertically(band);
      __syncthreads();
      filter_horizontally(band, real);
      __syncthreads();
    }
  }

 private:
  __device__ const Axis& axis(int name) const { return plan_.pass.axis[name]; }

  // Rows and columns go to different warps.
  __device__ void fill_tables() {
    const int y = threadIdx.x, x = y - Tiling::kMaxHeight;
    if (y < rows_.size()) {
      const Window source = axis(kHeight).source;
      for_each_tap(axis(kHeight), rows_.begin + y, [&](int tap, int index, float weight) {
        const int entry = (tap * rows_.size() + y) / kQuad;
        shared_.row_weights[entry].row[y % kQuad] = weight;
        shared_.row_offsets[entry].row[y % kQuad] =
            offset_in_plane(job_.input.first, source.clamped(index), 0, 0);
      });
    } else if (0 <= x && x < columns_.size()) {
      for_each_tap(axis(kWidth), columns_.begin + x, [&](int tap, int index, float weight) {
        shared_.column_weights[tap * columns_.size() + x] = weight;
        if (tap == 0) shared_.first_columns[x] = index;
      });
    }
  }

  __device__ void find_sources() {
    const int a = shared_.first_columns[0], b = shared_.first_columns[columns_.size() - 1];
    first_source_ = min(a, b);
    span_ = (max(a, b) - min(a, b) + column_taps_) * plan_.pass.input_channels;
  }

  // Neighbouring threads read neighbouring elements.
  __device__ void filter_vertically(Interval band) {
    const View input = job_.input[blockIdx.x];
    const Window source = axis(kWidth).source;
    const int channels = plan_.pass.input_channels, across = ceil_div(span_, kColumnsInFlight);
    for (int i = threadIdx.x; i < across * (band.size() / kQuad); i += kThreads) {
      const int quad = i / across, first = i % across;
      const std::byte* columns[kColumnsInFlight];
#pragma unroll
      for (int k = 0; k < kColumnsInFlight; ++k) {
        const int element = min(first + k * across, span_ - 1);
        const int x = source.clamped(first_source_ + element / channels);
        const int offset = plane_.input + offset_in_plane(input, 0, x, element % channels);
        columns[k] = input.data + int64_t{offset} * size_of(input.dtype);
      }
      Quad sums[kColumnsInFlight] = {};
      with_type(input.dtype, [&](auto zero) {
        if constexpr (sizeof zero <= 4) {  // Wider types cannot be resized.
          add_rows<decltype(zero)>((band.begin - rows_.begin) / kQuad + quad, columns, sums);
        }
      });
#pragma unroll
      for (int k = 0; k < kColumnsInFlight; ++k) {
        const int element = first + k * across;
        if (element < span_) shared_.filtered[quad * span_ + element] = sums[k];
      }
    }
  }

  template <class In>
  __device__ void add_rows(int entry, const std::byte* const* columns, Quad* sums) const {
    const int step = rows_.size() / kQuad, end = row_taps_ * step;
#pragma unroll 1
    for (; entry < end; entry += step) {
      const QuadOf<unsigned> offsets = shared_.row_offsets[entry];
      In values[kColumnsInFlight][kQuad];
#pragma unroll
      for (int i = 0; i < kColumnsInFlight * kQuad; ++i) {
        const int k = i % kColumnsInFlight, r = i / kColumnsInFlight;
        values[k][r] = reinterpret_cast<const In*>(columns[k])[offsets.row[r]];
      }
      const Quad weights = shared_.row_weights[entry];
#pragma unroll
      for (int i = 0; i < kColumnsInFlight * kQuad; ++i) {
        const int k = i % kColumnsInFlight, r = i / kColumnsInFlight;
        sums[k].row[r] += weights.row[r] * widen(values[k][r]);
      }
    }
  }

  // Neighbouring threads write neighbouring elements.
  __device__ void filter_horizontally(Interval band, bool real) const {
    const View& output = job_.output.first;
    for (int i = threadIdx.x; i < columns_.size() * output.shape[kChannels]; i += kThreads) {
      const Position at = position_of(i, columns_.size(), output);
      const Column column(job_, plan_, {columns_.begin + at.x, at.channel});
#pragma unroll 1
      for (int quad = 0; quad < band.size() / kQuad; ++quad) {
        const Quad values = real && column.real ? resampled(quad, at) : Quad{};
        store(column, band.begin + quad * kQuad, values);
      }
    }
  }

  __device__ Quad resampled(int quad, Position at) const {
    const int channels = plan_.pass.input_channels;
    const int first = quad * span_ + (shared_.first_columns[at.x] - first_source_) * channels;
    Quad sum = {};
#pragma unroll 2
    for (int tap = 0; tap < column_taps_; ++tap) {
      const float weight = shared_.column_weights[tap * columns_.size() + at.x];
      const Quad values = shared_.filtered[first + tap * channels + at.channel];
#pragma unroll
      for (int r = 0; r < kQuad; ++r) sum.row[r] += weight * values.row[r];
    }
    with_type(plan_.pass.resampled, [&](auto zero) {
#pragma unroll
      for (float& value : sum.row) value = to_float(narrow<decltype(zero)>(value));
    });
    return sum;
  }

  __device__ void store(const Column& column, int top, Quad values) const {
    const View output = job_.output[blockIdx.x];
    const int step = output.stride[kHeight], first = plane_.output + top * step + column.output;
#pragma unroll
    for (int r = 0; r < kQuad; ++r) {
      values.row[r] = column.is_real(plane_, top + r) ? column.normalization(values.row[r])
                                                      : column.filler(plane_, top + r);
    }
    with_type(output.dtype, [&](auto zero) {
      using Out = decltype(zero);
#pragma unroll
      for (int r = 0; r < kQuad; ++r) {
        if (top + r >= output.shape[kHeight]) break;
        reinterpret_cast<Out*>(output.data)[first + r * step] = narrow<Out>(values.row[r]);
      }
    });
  }

  const Job& job_;
  const Plan& plan_;
  Shared& shared_;
  Plane plane_;
  Interval rows_, columns_;  // Of the output. The rows are whole quads, so they may overhang it.
  int row_taps_ = axis(kHeight).filter.tap_count();
  int column_taps_ = axis(kWidth).filter.tap_count();
  int first_source_ = 0;  // The leftmost tap.
  int span_ = 0;          // The elements from there to the rightmost.
};

__global__ void __launch_bounds__(kThreads, 3) resize_tiles(const Job job) {
  const Plan& plan = job.plans[blockIdx.x];
  if (plan.route != Route::kTiled) return;

  const Tiling& tiling = plan.tiling;
  const int across = ceil_div(job.output.first.shape[kWidth], tiling.width);
  const int down = ceil_div(job.output.first.shape[kHeight], tiling.height);
  for (int i = blockIdx.y; i < across * down * plane_count(job.output.first); i += gridDim.y) {
    const int level = i / across;
    Tile(job, plan, level / down, level % down * tiling.height, i % across * tiling.width).run();
  }
}

}  // namespace

void launch_tiled(const Job& job, Stream stream) {
  // The host cannot know the tiling, so this is the count if the whole input is resized.
  const Shape &input = job.input.first.shape, &output = job.output.first.shape;
  const int across = max(ceil_div(output[kWidth], Tiling::kMaxWidth),
                         ceil_div(input[kWidth] * input[kChannels], Tiling::kMaxQuads / 4));
  const int64_t tiles = int64_t{across} * ceil_div(output[kHeight], Tiling::kMaxHeight) *
                        plane_count(job.output.first);
  launch(resize_tiles, dim3(job.samples, blocks_per_sample(job, tiles, 2048)), kThreads, stream,
         job);
}

}  // namespace jax_dali::cuda
