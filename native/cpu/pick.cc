// A resize to the nearest pixels, which need no arithmetic.
#include "cpu/bands.h"
#include "cpu/steps.h"
#include "cpu/taps.h"

namespace jax_dali {
namespace {

constexpr int kBandHeight = 16;

template <class Bytes>
void pick_pixels(const std::byte* in, const int* columns, int width, Bytes bytes, std::byte* out) {
#pragma GCC unroll 4
  for (int64_t x = 0; x < width; ++x)
    memcpy(out + x * bytes, in + int64_t{columns[x]} * bytes, bytes);
}

// A copy of a constant size is a move or two, and no call.
template <int... kCommon>
void pick_run(const std::byte* in, const int* columns, int width, int64_t bytes, std::byte* out) {
  const auto pick = [&](auto size) { return pick_pixels(in, columns, width, size, out), true; };
  if (!((bytes == kCommon && pick(std::integral_constant<int, kCommon>())) || ...)) pick(bytes);
}

struct Picker {
  const View &input, &output;
  TapTable slices, rows, columns;

  void run(const Band& band) const {
    const Rows from = rows_of(input, {band.frame, slices.input(band.z, 0), {}});
    const Rows to = rows_of(output, band);
    const int* sources = rows.from(band.rows.begin).inputs;
    const bool reads_every_line = from.run_bytes() <= to.width * kCacheLine;
    for (int row = 0; row < to.count; ++row) {
      if (row > 0 && sources[row] == sources[row - 1]) {
        copy_rows(to.row(row - 1), to.row(row));
        continue;
      }
      if (reads_every_line && band.rows.begin + row + 1 < output.shape[kHeight]) {
        prefetch(from, {sources[row + 1], sources[row + 1] + 1});
      }
      for (int plane = 0; plane < to.planes; ++plane) {
        pick_run<1, 2, 3, 4, 6, 8, 12, 16>(from.run(sources[row], plane), columns.inputs, to.width,
                                           to.pixel_bytes(), to.run(row, plane));
      }
    }
  }
};

}  // namespace

bool only_picks(const Pass& pass, const View& input, const View& output) {
  for (const Axis& axis : pass.axis) {
    if (axis.filter.kind != Interpolation::kNearest) return false;
  }
  const bool survives_float = size_of(input.dtype) < 4 || input.dtype == DType::kFloat32;
  return !pass.normalizes && input.dtype == output.dtype && survives_float &&
         rows_of(input, {}).is_arranged_like(rows_of(output, {}));
}

void pick(const Pass& pass, const View& input, const View& output, Arena& arena) {
  const auto table = [&](int a) { return tap_table(pass.axis[a], arena); };
  const Picker picker{input, output, table(kDepth), table(kHeight), table(kWidth)};
  for_each_band(input, output, kBandHeight, arena, [&](Arena&) { return picker; });
}

}  // namespace jax_dali
