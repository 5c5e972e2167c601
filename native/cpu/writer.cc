#include "cpu/writer.h"

#include "image/pixel.h"

namespace jax_dali {
namespace {

AffineTable affine_table(const Pass& pass, const Rows& rows, Arena& arena) {
  const int64_t lanes = kernels().lanes, period = rows.run_channels * lanes,
                length = period + lanes;
  const AffineTable table{arena.allocate<float>(rows.planes * length),
                          arena.allocate<float>(rows.planes * length), period};
  for (int c = 0; c < pass.channels; ++c) {
    const Affine affine =
        c < pass.input_channels ? pass.normalization(c) : Affine{-padding(pass, c), 1};
    const int64_t start = c / rows.run_channels * length;
    for (int64_t i = start + c % rows.run_channels; i < start + length; i += rows.run_channels) {
      table.offsets[i] = affine.offset;
      table.gains[i] = affine.gain;
    }
  }
  return table;
}

}  // namespace

Writer::Writer(const Pass& pass, const Rows& band, Arena& arena) : normalizes_(pass.normalizes) {
  if (!normalizes_) return;
  table_ = affine_table(pass, band, arena);
  if (band.dtype != DType::kFloat32)
    floats_ = scratch_like(band, DType::kFloat32, band.count, arena);
}

void Writer::write(const Rows& from, const Rows& to) const {
  if (!normalizes_) return copy_rows(from, to);
  if (from.dtype == DType::kUint8 || to.dtype == DType::kFloat32) {
    return kernels().normalize(from, table_, to);
  }
  kernels().normalize(from, table_, floats_);
  kernels().convert(floats_.first(to.count), to);
}

}  // namespace jax_dali
