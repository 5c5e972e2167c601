// A pass with a resize. A band has one output row for each lane of a vector, and is made in strips
// that stay in the cache: filter down the rows, transpose, filter along them, and transpose back.
#include "cpu/bands.h"
#include "cpu/steps.h"
#include "cpu/taps.h"
#include "cpu/writer.h"

namespace jax_dali {
namespace {

// What the threads share.
struct Plan {
  Plan(const Pass& pass, const View& input, const View& output, Arena& arena)
      : pass(pass),
        input(input),
        output(output),
        slices(tap_table(pass.axis[kDepth], arena)),
        rows(tap_table(pass.axis[kHeight], arena)),
        columns(tap_table(pass.axis[kWidth], arena)) {
    // Neighbouring strips repeat the work for the inputs that they share, so wide ones are better,
    // up to a part of the second-level cache.
    constexpr double kInputElements = 4096, kNarrowest = 16, kWidest = 256;
    const double per_output = max(1.0f, fabsf(pass.axis[kWidth].filter.scale)) * pass.channels;
    const int width = output.shape[kWidth];
    strips = ceil_div<int>(width, clamp(kInputElements / per_output, kNarrowest, kWidest));
    strip_width = min(width, round_up<int>(ceil_div(width, strips), kNarrowest));
    strips = ceil_div(width, strip_width);
  }

  Interval strip(int index) const {
    const int begin = index * strip_width;
    return {begin, begin + min(strip_width, output.shape[kWidth] - begin)};
  }

  const Pass& pass;
  const View &input, &output;
  TapTable slices, rows, columns;
  int strips, strip_width;
};

Columns columns_like(const Rows& rows, Arena& arena) {
  const int64_t lanes = kernels().lanes, stride = round_up<int64_t>(rows.run_length(), lanes);
  // Bytes are transposed four blocks at a time.
  float* data = arena.allocate<float>((stride * rows.planes + 3 * lanes) * lanes);
  return {data, rows.planes, rows.run_channels, stride};
}

class Worker {
 public:
  Worker(const Plan& plan, Arena& arena)
      : plan_(plan), writer_(plan.pass, rows_of(plan.output, {0, 0, {0, lanes_}}), arena) {
    const Rows out = rows_of(plan.output, {});
    const int widest = most_inputs(plan.columns, out.width, plan.strip_width);
    const Rows in = rows_of(plan.input, {}).columns({0, widest});
    if (plan.slices.taps > 1) {
      const int tallest = most_inputs(plan.rows, plan.output.shape[kHeight], lanes_);
      blended_ = scratch_like(in, DType::kFloat32, tallest, arena);
    }
    strip_ = scratch_like(in, DType::kFloat32, min(lanes_, plan.output.shape[kHeight]), arena);
    inputs_ = columns_like(in, arena);
    outputs_ = columns_like(out.columns(plan.strip(0)), arena);
    if (plan.pass.channels > plan.pass.input_channels) {
      std::fill_n(outputs_.data, outputs_.plane_stride * outputs_.planes * lanes_, 0.0f);
    }
    const DType type = plan.pass.resampled;
    band_ = scratch_like(out, type == DType::kUint8 ? type : DType::kFloat32, lanes_, arena);
    if (type != band_.dtype) rounded_ = scratch_like(out, type, lanes_, arena);
  }

  void run(const Band& band) const {
    const Rows to = rows_of(plan_.output, band), rows = band_.first(to.count);
    if (needs_no_scratch(to)) return filter(band, to);
    filter(band, rows);
    if (rows.dtype == plan_.pass.resampled) return writer_.write(rows, to);
    kernels_.convert(rows, rounded_);
    writer_.write(rounded_.first(to.count), to);
  }

 private:
  bool needs_no_scratch(const Rows& to) const {
    return !plan_.pass.normalizes && to.dtype == band_.dtype && to.count == lanes_ &&
           to.columns(plan_.strip(plan_.strips - 1)).run_bytes() >= lanes_ * int{sizeof(float)};
  }

  void filter(const Band& band, const Rows& to) const {
    const Rows ahead = next_inputs(band);
    for (int strip = 0; strip < plan_.strips; ++strip) {
      const auto share = [&](int64_t strips) -> int { return ahead.count * strips / plan_.strips; };
      prefetch(ahead, {share(strip), share(strip + 1)});
      const Interval outputs = plan_.strip(strip), inputs = inputs_of(plan_.columns, outputs);
      filter_down(source(band, inputs), band.rows);
      kernels_.filter_columns(inputs_, inputs.begin, plan_.columns.from(outputs.begin),
                              outputs.size(), outputs_);
      kernels_.to_rows(outputs_, to.columns(outputs));
    }
  }

  // The rows that the next band adds. The processor does not foresee reads from so many rows at
  // once: from memory, they would take as long as all the arithmetic.
  Rows next_inputs(const Band& band) const {
    const int last = min(band.rows.end + lanes_, plan_.output.shape[kHeight]) - 1;
    const int tap = plan_.rows.taps - 1;
    const int a = plan_.rows.input(band.rows.end - 1, tap), b = plan_.rows.input(last, tap);
    const bool helps = abs(b - a) <= 3 * lanes_ && plan_.slices.taps == 1;
    const Interval rows = helps ? Interval{min(a, b), max(a, b)} : Interval{};
    return rows_of(plan_.input, {band.frame, plan_.slices.input(band.z, 0), rows});
  }

  // The input, filtered along depth. Only the rows that `band` needs are valid.
  Rows source(const Band& band, Interval columns) const {
    const TapTable table = plan_.slices.from(band.z);
    if (table.taps == 1) {
      return rows_of(plan_.input, {band.frame, table.input(0, 0), {}}).columns(columns);
    }
    const Interval needed = inputs_of(plan_.rows, band.rows);
    const Rows rows = rows_of(plan_.input, {band.frame, 0, needed}).columns(columns);
    Rows blended = blended_.columns({0, columns.size()});
    for (int y = 0; y < rows.count; ++y) {
      Rows slices = rows.row(y);
      slices.row_stride = plan_.input.stride[kDepth] * size_of(slices.dtype);
      kernels_.filter_rows(slices, table, blended.row(y));
    }
    return blended.row(-needed.begin);
  }

  void filter_down(const Rows& from, Interval rows) const {
    const TapTable table = plan_.rows.from(rows.begin);
    const bool is_common = from.dtype == DType::kUint8 || from.dtype == DType::kFloat32;
    if (is_common && table.taps <= kFewTaps && from.run_length() >= lanes_) {
      return kernels_.filter_to_columns(from, table, inputs_);
    }
    const Rows strip = strip_.first(rows.size()).columns({0, from.width});
    kernels_.filter_rows(from, table, strip);
    transpose(strip);
  }

  void transpose(Rows strip) const {
    int inputs[kMaxLanes];
    float weights[kMaxLanes];
    for (int k = 0; k < kMaxLanes; ++k) inputs[k] = min(k, strip.count - 1), weights[k] = 1;
    // Every run of scratch has room for a whole vector.
    strip.width = max(strip.run_length(), lanes_), strip.run_channels = 1;
    kernels_.filter_to_columns(strip, {inputs, weights, 1, 0}, inputs_);
  }

  const Kernels& kernels_ = kernels();
  const int lanes_ = kernels_.lanes;
  const Plan& plan_;
  Writer writer_;
  // In the order that data passes through them.
  Rows blended_, strip_;
  Columns inputs_, outputs_;
  Rows band_, rounded_;
};

}  // namespace

void resample(const Pass& pass, const View& input, const View& output, Arena& arena) {
  const Plan plan(pass, input, output, arena);
  for_each_band(input, output, kernels().lanes, arena,
                [&](Arena& scratch) { return Worker(plan, scratch); });
}

}  // namespace jax_dali
