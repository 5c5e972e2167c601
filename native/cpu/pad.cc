#include "cpu/rows.h"
#include "cpu/steps.h"
#include "image/pixel.h"

namespace jax_dali {
namespace {

// Any number of rows of padding, which share their memory.
Rows padding_like(const Pass& pass, const Rows& rows, Arena& arena) {
  Rows fill = scratch_like(rows, rows.dtype, 1, arena);
  fill.row_stride = 0;
  with_type(fill.dtype, [&]<class Out>(Out) {
    for (int c = 0; c < pass.channels; ++c) {
      const Out value = from_float<Out>(padding(pass, c));
      Out* run = fill.run<Out>(0, c / fill.run_channels) + c % fill.run_channels;
      for (int x = 0; x < fill.width; ++x) run[x * fill.run_channels] = value;
    }
  });
  return fill;
}

}  // namespace

void pad(const Pass& pass, const View& output, Arena& arena) {
  const Rows fill = padding_like(pass, rows_of(output, {}), arena);
  const int height = output.shape[kHeight], width = output.shape[kWidth];
  const Interval x = pass.axis[kWidth].real;
  for (int frame = 0; frame < output.shape[kFrames]; ++frame) {
    for (int z = 0; z < output.shape[kDepth]; ++z) {
      const auto write = [&](Interval rows, Interval columns) {
        if (columns.size()) copy_rows(fill, rows_of(output, {frame, z, rows}).columns(columns));
      };
      const Interval y = pass.axis[kDepth].real.contains(z) ? pass.axis[kHeight].real : Interval{};
      write({0, y.begin}, {0, width});
      write(y, {0, x.begin});
      write(y, {x.end, width});
      write({y.end, height}, {0, width});
    }
  }
}

}  // namespace jax_dali
