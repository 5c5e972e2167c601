// Crops, flips, pads, normalises and changes the layout, without resizing.
//
// Memory is the limit, and most of the bytes are written. So a thread takes four neighbouring
// columns of the output down a strip of rows, with one aligned store for each row. Its loads are
// gathers, which suit any crop, flip or layout, and which the cache merges across the warp.
#include "cuda/output.h"

namespace jax_dali::cuda {
namespace {

constexpr int kColumns = 4;
constexpr int kStripRows = 32;
constexpr int kRowsInFlight = 4;  // Their loads are all issued before the first is used.

template <class T>
struct alignas(kColumns * sizeof(T)) Vector {
  T element[kColumns];
};

struct Strips {
  int across, down, count;

  HOST_DEVICE explicit Strips(const View& output)
      : across(ceil_div(output.shape[kWidth] * output.shape[kChannels], kColumns)),
        down(ceil_div(output.shape[kHeight], kStripRows)),
        count(across * down * plane_count(output)) {}
};

// Whether every four columns are one aligned vector.
template <class Out>
bool holds_vectors(const View& output) {
  const int pixel = output.stride[kChannels] == 1 ? output.shape[kChannels] : 1;
  return output.stride[kWidth] == pixel && output.shape[kWidth] * pixel % kColumns == 0 &&
         reinterpret_cast<uintptr_t>(output.data) % sizeof(Vector<Out>) == 0;
}

template <class In, class Out, bool kVectors>
class Strip {
 public:
  __device__ Strip(const Job& job, const Plan& plan, int plane, int number, int across)
      : plane_(job, plan, plane),
        output_(reinterpret_cast<Out*>(job.output[blockIdx.x].data) + plane_.output),
        output_step_(job.output.first.stride[kHeight]),
        only_moves_(plan.pass.only_moves()) {
    const View input = job.input[blockIdx.x], &output = job.output.first;
    const Axis &rows = plan.pass.axis[kHeight], &columns = plan.pass.axis[kWidth];
    input_step_ = rows.source.step * rows.result.step * input.stride[kHeight];
    const int last = output.shape[kWidth] * output.shape[kChannels] - 1;
#pragma unroll
    for (int k = 0; k < kColumns; ++k) {
      // Scalar stores coalesce if it is neighbouring threads that have neighbouring columns.
      const int column = kVectors ? number * kColumns + k : number + k * across;
      const Position at =
          position_of(column <= last ? column : number, output.shape[kWidth], output);
      columns_[k] = Column(job, plan, at);
      if (!columns_[k].is_real(plane_, plane_.real.begin)) continue;
      const int y = rows.source[rows.result[plane_.real.begin]];
      const int x = columns.source[columns.result[at.x]];
      sources_[k] = reinterpret_cast<const In*>(input.data) + plane_.input +
                    offset_in_plane(input, y, x, at.channel);
    }
  }

  // Tests for padding would take most of the instructions, so rows without any are spared them.
  __device__ void run(Interval rows) const {
    bool all_real = true;
#pragma unroll
    for (const Column& column : columns_) all_real &= column.is_real(plane_, rows.begin);
    int y = rows.begin;
    if (all_real) {
      const int end = min(rows.end, plane_.real.end);
#pragma unroll 1
      for (; y + kRowsInFlight <= end; y += kRowsInFlight) copy_real_rows(y);
    }
#pragma unroll 1
    for (; y < rows.end; ++y) copy_any_row(y);
  }

 private:
  __device__ void copy_real_rows(int top) const {
    Vector<Out> rows[kRowsInFlight];
#pragma unroll
    for (int r = 0; r < kRowsInFlight; ++r) {
#pragma unroll
      for (int k = 0; k < kColumns; ++k) rows[r].element[k] = real_element(top + r, k);
    }
#pragma unroll
    for (int r = 0; r < kRowsInFlight; ++r) store(top + r, rows[r]);
  }

  __device__ void copy_any_row(int y) const {
    Vector<Out> row;
#pragma unroll
    for (int k = 0; k < kColumns; ++k) {
      const Column& column = columns_[k];
      row.element[k] =
          column.is_real(plane_, y) ? real_element(y, k) : narrow<Out>(column.filler(plane_, y));
    }
    store(y, row);
  }

  __device__ Out real_element(int y, int k) const {
    const In value = sources_[k][(y - plane_.real.begin) * input_step_];
    const Out normalized = narrow<Out>(columns_[k].normalization(widen(value)));
    if constexpr (std::is_same_v<In, Out>) return only_moves_ ? value : normalized;
    return normalized;
  }

  __device__ void store(int y, const Vector<Out>& values) const {
    Out* row = output_ + y * output_step_;
    if constexpr (kVectors) {
      *reinterpret_cast<Vector<Out>*>(row + columns_[0].output) = values;
    } else {
#pragma unroll
      for (int k = 0; k < kColumns; ++k) row[columns_[k].output] = values.element[k];
    }
  }

  Plane plane_;
  Out* output_;
  int input_step_, output_step_;
  bool only_moves_;
  Column columns_[kColumns];          // Those past the row's end repeat the first.
  const In* sources_[kColumns] = {};  // In the first real row.
};

template <class In, class Out, bool kVectors>
__global__ void __launch_bounds__(kThreads, 4) stream_strips(const Job job) {
  const Plan& plan = job.plans[blockIdx.x];
  if (plan.route != Route::kStreaming) return;

  const Strips strips(job.output.first);
  for (int i = blockIdx.y * kThreads + threadIdx.x; i < strips.count; i += gridDim.y * kThreads) {
    const int level = i / strips.across, top = level % strips.down * kStripRows;
    Strip<In, Out, kVectors>(job, plan, level / strips.down, i % strips.across, strips.across)
        .run({top, min(top + kStripRows, job.output.first.shape[kHeight])});
  }
}

template <class In, class Out>
void launch_for(const Job& job, Stream stream) {
  const int blocks = ceil_div(Strips(job.output.first).count, kThreads);
  launch(holds_vectors<Out>(job.output.first) ? stream_strips<In, Out, true>
                                              : stream_strips<In, Out, false>,
         dim3(job.samples, blocks_per_sample(job, blocks, 4096)), kThreads, stream, job);
}

using Launcher = void (*)(const Job&, Stream);

// Only the usual pairs, as each one costs a second of compilation for each architecture.
Launcher launcher(DType input, DType output) {
  using enum DType;
  if (input == kUint8 && output == kUint8) return launch_for<uint8_t, uint8_t>;
  if (input == kUint8 && output == kFloat32) return launch_for<uint8_t, float>;
  if (input == kUint8 && output == kFloat16) return launch_for<uint8_t, Float16>;
  if (input == kUint8 && output == kBfloat16) return launch_for<uint8_t, Bfloat16>;
  if (input == kFloat32 && output == kFloat32) return launch_for<float, float>;
  if (input == kFloat32 && output == kBfloat16) return launch_for<float, Bfloat16>;
  return nullptr;
}

}  // namespace

bool has_streaming_kernel(DType input, DType output) { return launcher(input, output) != nullptr; }

void launch_streaming(const Job& job, Stream stream) {
  launcher(job.input.first.dtype, job.output.first.dtype)(job, stream);
}

}  // namespace jax_dali::cuda
