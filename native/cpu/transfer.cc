// A pass without a resize.
#include "cpu/bands.h"
#include "cpu/steps.h"
#include "cpu/writer.h"

namespace jax_dali {
namespace {

// A band of floats then stays in the first-level cache.
constexpr int kBandElements = 4096;

bool reverses(const Axis& axis) { return axis.source.step != axis.result.step; }

View reversed(View view, int axis) {
  view.data += (view.shape[axis] - 1) * view.stride[axis] * size_of(view.dtype);
  view.stride[axis] *= -1;
  return view;
}

class Worker {
 public:
  Worker(const Pass& pass, const View& input, const View& output, int height, Arena& arena)
      : input_(input),
        output_(output),
        mirrors_(reverses(pass.axis[kWidth])),
        normalizes_(pass.normalizes),
        writer_(pass, rows_of(output, {0, 0, {0, height}}), arena),
        arranged_(scratch_like(rows_of(output, {}), input.dtype, normalizes_ * height, arena)) {}

  void run(const Band& band) const {
    const Rows from = rows_of(input_, band), to = rows_of(output_, band);
    if (!mirrors_ && from.is_arranged_like(to)) return writer_.write(from, to);
    if (!normalizes_) return kernels().rearrange(from, mirrors_, to);
    const Rows arranged = arranged_.first(to.count);
    kernels().rearrange(from, mirrors_, arranged);
    writer_.write(arranged, to);
  }

 private:
  const View &input_, &output_;
  bool mirrors_, normalizes_;
  Writer writer_;
  Rows arranged_;
};

}  // namespace

void transfer(const Pass& pass, const View& input, const View& output, Arena& arena) {
  View source = input;
  for (int a : {kDepth, kHeight}) {
    if (reverses(pass.axis[a])) source = reversed(source, a);
  }
  const int height =
      clamp(kBandElements / (output.shape[kWidth] * pass.channels), 1, output.shape[kHeight]);
  for_each_band(input, output, height, arena,
                [&](Arena& scratch) { return Worker(pass, source, output, height, scratch); });
}

}  // namespace jax_dali
