// A pass with a resize. A band has one output row for each lane of a vector, and is made in strips
// that fit the first-level cache: filter down the rows, transpose, filter along them, and transpose
// back.
#include <algorithm>
#include <span>

#include "cpu/bands.h"
#include "cpu/steps.h"
#include "cpu/writer.h"

namespace jax_dali {
namespace {

constexpr int kStripWidth = 64;
constexpr double kMaxStripElements = 1 << 14;

TapTable tap_table(const Axis& axis, Arena& arena) {
  const int taps = axis.filter.tap_count();
  const int64_t stride = axis.real.size();
  const TapTable table{arena.allocate<int>(taps * stride), arena.allocate<float>(taps * stride),
                       taps, stride};
  kernels().tabulate(axis, table);
  return table;
}

// Inputs run one way, through the outputs and through the taps, so the extremes are at the corners.
Interval inputs_of(const TapTable& table, Interval outputs) {
  const int last = outputs.end - 1, tap = table.taps - 1;
  const auto [low, high] = std::minmax({table.input(outputs.begin, 0), table.input(last, 0),
                                        table.input(outputs.begin, tap), table.input(last, tap)});
  return {low, high + 1};
}

// The most inputs that any of the groups of `step` outputs has.
int most_inputs(const TapTable& table, int outputs, int step) {
  int most = 0;
  for (int i = 0; i < outputs; i += step) {
    most = max(most, inputs_of(table, {i, min(i + step, outputs)}).size());
  }
  return most;
}

// What the threads share.
struct Plan {
  Plan(const Pass& pass, const View& input, const View& output, Arena& arena)
      : pass(pass), input(input), output(output) {
    for (int a = 0; a < kSpatialAxes; ++a) tables[a] = tap_table(pass.axis[a], arena);
    const double per_output = max(1.0f, fabsf(pass.axis[kWidth].filter.scale)) * pass.channels;
    strip_width = clamp<double>(kMaxStripElements / per_output, 4, kStripWidth);
  }

  const Pass& pass;
  const View &input, &output;
  TapTable tables[kSpatialAxes];
  int strip_width;
};

// Zeroed, as idle lanes are computed too, and stale subnormals would be slow.
Columns columns_like(const Rows& rows, Arena& arena) {
  const int64_t lanes = kernels().lanes;
  const int64_t stride = round_up<int64_t>(rows.run_length(), lanes);
  const int64_t count =
      (stride * rows.planes + 3 * lanes) * lanes;  // Bytes go four blocks at once.
  float* data = arena.allocate<float>(count);
  std::fill_n(data, count, 0.0f);
  return {data, rows.planes, rows.depth, stride};
}

class Worker {
 public:
  Worker(const Plan& plan, Arena& arena)
      : plan_(plan), writer_(plan.pass, rows_of(plan.output, {0, 0, {0, kernels_.lanes}}), arena) {
    const int lanes = kernels_.lanes;
    const Rows out = rows_of(plan.output, {});
    const int widest = most_inputs(plan.tables[kWidth], out.width, plan.strip_width);
    const Rows in = rows_of(plan.input, {}).columns({0, widest});
    if (plan.tables[kDepth].taps > 1) {
      const int tallest = most_inputs(plan.tables[kHeight], plan.output.shape[kHeight], lanes);
      blended_ = scratch_like(in, DType::kFloat32, tallest, arena);
    }
    strip_ = scratch_like(in, DType::kFloat32, lanes, arena);
    std::fill_n(strip_.data, strip_.row_stride * lanes, std::byte{0});
    inputs_ = columns_like(in, arena);
    outputs_ = columns_like(out.columns({0, min(out.width, plan.strip_width)}), arena);
    const DType type = plan.pass.resampled;
    band_ = scratch_like(out, type == DType::kUint8 ? type : DType::kFloat32, lanes, arena);
    if (type != band_.dtype) rounded_ = scratch_like(out, type, lanes, arena);
  }

  void run(const Band& band) const {
    for (int x = 0; x < band_.width; x += plan_.strip_width) {
      run_strip(band, {x, min(x + plan_.strip_width, band_.width)});
    }
    const Rows to = rows_of(plan_.output, band), rows = first_rows(band_, to.count);
    if (rows.dtype == plan_.pass.resampled) return writer_.write(rows, to);
    kernels_.convert(rows, rounded_);
    writer_.write(first_rows(rounded_, to.count), to);
  }

 private:
  void run_strip(const Band& band, Interval outputs) const {
    const TapTable& table = plan_.tables[kWidth];
    const Interval inputs = inputs_of(table, outputs);
    const Rows strip = first_rows(strip_, band.rows.size()).columns({0, inputs.size()});
    kernels_.filter_rows(source(band, inputs), plan_.tables[kHeight].from(band.rows.begin), strip);
    kernels_.to_columns(strip, inputs_);
    kernels_.filter_columns(inputs_, inputs.begin, table.from(outputs.begin), outputs.size(),
                            outputs_);
    kernels_.to_rows(outputs_, band_.columns(outputs));
  }

  // The input, filtered along depth. Only the rows that `band` needs are valid.
  Rows source(const Band& band, Interval columns) const {
    const TapTable table = plan_.tables[kDepth].from(band.z);
    if (table.taps == 1) {
      return rows_of(plan_.input, {band.frame, table.input(0, 0), {}}).columns(columns);
    }
    const Interval needed = inputs_of(plan_.tables[kHeight], band.rows);
    Rows blended = first_rows(blended_, 1).columns({0, columns.size()});
    for (int y = needed.begin; y < needed.end; ++y, blended.data += blended.row_stride) {
      Rows planes = rows_of(plan_.input, {band.frame, 0, {y, y}}).columns(columns);
      planes.row_stride = plan_.input.stride[kDepth] * size_of(planes.dtype);
      kernels_.filter_rows(planes, table, blended);
    }
    blended.data -= needed.end * blended.row_stride;
    return blended;
  }

  const Kernels& kernels_ = kernels();
  const Plan& plan_;
  Writer writer_;
  Rows blended_, strip_, band_, rounded_;
  Columns inputs_, outputs_;
};

}  // namespace

void resample(const Pass& pass, const View& input, const View& output, Arena& arena) {
  const Plan plan(pass, input, output, arena);
  for_each_band(input, output, kernels().lanes, arena,
                [&](Arena& scratch) { return Worker(plan, scratch); });
}

}  // namespace jax_dali
