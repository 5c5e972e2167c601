// Takes one sample from its file or array through every stage, while it is in cache.
#include <algorithm>

#include "base/error.h"
#include "codecs/decoder.h"
#include "cpu/run_pass.h"
#include "image/chain_config.h"
#include "image/faults.h"
#include "image/stages.h"
#include "kernels/kernels.h"

namespace jax_dali {
namespace {

constexpr double kMaxElements = 0x1p31 - 1;

// Holds the header of nearly every JPEG.
constexpr size_t kHeaderBytes = 16 << 10;

void check(const Fault& fault) {
  if (fault) throw BadSample(describe(fault));
}

View interleaved(const void* data, DType dtype, Shape shape, int64_t row_stride) {
  const int64_t plane = row_stride * shape[kHeight];
  return {static_cast<std::byte*>(const_cast<void*>(data)),
          dtype,
          shape,
          {plane, row_stride, shape[kChannels], 1, plane * shape[kDepth]}};
}

View allocate(const Pass& pass, Arena& arena) {
  const Shape shape = pass.shape();
  const auto* data = arena.allocate<std::byte>(shape.size() * size_of(pass.dtype));
  return interleaved(data, pass.dtype, shape, int64_t{shape[kWidth]} * shape[kChannels]);
}

// The chain's input. An encoded image is decoded only where the first pass needs it.
class Source {
 public:
  Source(Sample& sample, const ChainConfig& config) : sample_(sample), config_(config) {
    if (!config.decodes) {
      view_ = sample.has_dataset() ? record_view() : array_view();
      return;
    }
    decoder_ = config.measures ? open_header() : open(encoded());
    const auto [height, width, channels] = decoder_->size();
    view_ = {nullptr, config.dtype, {{1, height, width, channels, 1}}, {}};
  }

  Pass identity() const { return {view_.shape, view_.dtype}; }

  // Shifts `pass` to match the view that it returns.
  View load(Pass& pass) {
    if (!decoder_) return view_;
    const Interval rows = pass.axis[kHeight].needed(), columns = pass.axis[kWidth].needed();
    const Region region{rows.begin, columns.begin, max(1, rows.size()), max(1, columns.size())};
    const Pixels pixels = decoder_->decode(region, sample_.arena);
    pass.axis[kHeight].source.first -= region.top;
    pass.axis[kWidth].source.first -= region.left;
    const Shape shape{{1, region.height, region.width, view_.shape[kChannels], 1}};
    return interleaved(pixels.data, view_.dtype, shape, pixels.row_stride / size_of(view_.dtype));
  }

 private:
  Bytes record(size_t limit = Dataset::kWhole) {
    return sample_.read(*sample_.input(kData).as<int32_t>(), limit);
  }

  View record_view() {
    const Bytes bytes = record();
    const int size = static_cast<int>(bytes.size());
    return interleaved(bytes.data(), DType::kUint8, {{1, 1, size, 1, 1}}, size);
  }

  View array_view() const {
    const View view = view_of(sample_.input(kData), config_.input);
    const Array extents = sample_.input(kDataExtents);
    return extents.size() ? trimmed(view, extents.as<int32_t>(), config_.input) : view;
  }

  Bytes encoded() {
    if (sample_.has_dataset()) return record();
    const View view = array_view();
    return {reinterpret_cast<const uint8_t*>(view.data), static_cast<size_t>(view.shape[kWidth])};
  }

  std::unique_ptr<Decoder> open(Bytes bytes) const {
    return open_image(bytes, {static_cast<ColorSpace>(config_.color), config_.dtype,
                              config_.upright != 0, config_.fast_idct != 0});
  }

  // Only a JPEG is sure to state its size and orientation before its pixels.
  std::unique_ptr<Decoder> open_header() {
    if (!sample_.has_dataset()) return open(encoded());
    const Bytes start = record(kHeaderBytes);
    if (start.size() < kHeaderBytes) return open(start);
    try {
      if (start[0] == 0xff && start[1] == 0xd8) return open(start);
    } catch (const BadSample&) {
      // The header is longer, or the whole file will give the real cause.
    }
    return open(record());
  }

  Sample& sample_;
  const ChainConfig& config_;
  std::unique_ptr<Decoder> decoder_;
  View view_;
};

// All geometry comes first, so that a bad argument costs no decoding.
std::vector<Pass> plan(Pass pass, const Array& program) {
  std::vector<Pass> passes;
  Fields fields(program.as<float>(), program.size());
  do {
    check(fold_pass(pass, fields));
    // The stages that needed a pass of their own were in a branch that this sample did not take.
    if (pass.only_moves() && pass.fill.count == 0 && !fields.empty()) continue;
    if (const double size = pass.shape().size(); size > kMaxElements) {
      throw BadSample("the result would have ", size, " elements; the limit is 2147483647");
    }
    passes.push_back(pass);
    pass = Pass(pass.shape(), pass.dtype);
  } while (!fields.empty());
  return passes;
}

}  // namespace

void image_chain(Sample& sample) {
  const auto config = sample.config<ChainConfig>();
  Source source(sample, config);
  std::vector<Pass> passes = plan(source.identity(), sample.input(kProgram));
  const Shape shape = passes.back().shape();
  write_extents(shape, config.output, sample.output(kResultExtents).as<int32_t>());
  if (config.measures) return;

  const Array result = sample.output(kResult);
  const View output = view_of(result, config.output);
  if (output.dtype != passes.back().dtype) throw std::logic_error("wrong result type");
  check(check_fit(shape, output.shape));
  if (shape.size() < output.shape.size()) {
    if (!sample.output_is_dense(kResult)) throw BadSample("its size changed while it was read");
    std::fill_n(result.data, result.bytes(), std::byte{0});
  }

  View input = source.load(passes.front());
  for (const Pass& pass : passes) {
    const View next = &pass == &passes.back() ? output : allocate(pass, sample.arena);
    if (pass.shape().size() > 0) run_pass(pass, input, next, sample.arena);
    input = next;
  }
}

}  // namespace jax_dali
