#include "codecs/jpeg/region.h"

#include "codecs/codec.h"
#include "codecs/jpeg/automaton.h"
#include "codecs/jpeg/planes.h"
#include "codecs/jpeg/row_memory.h"

namespace jax_dali::jpeg {
namespace {

// The MCUs that hold a region and, for colour, the chroma samples that it is interpolated from.
Region mcus_under(Region region, const Frame& frame, bool in_color) {
  const auto cover = [&](int first, int count, int size, int blocks) {
    const int margin = in_color && blocks == 2, side = blocks * kBlockSide;
    const int begin = max(first - margin, 0) / side;
    return std::pair(begin, ceil_div(min(first + count + margin, size), side) - begin);
  };
  const Component& luma = frame.components[0];
  const auto [top, height] = cover(region.top, region.height, frame.height, luma.blocks_down);
  const auto [left, width] = cover(region.left, region.width, frame.width, luma.blocks_across);
  return {top, left, height, width};
}

// Gives a chroma plane's rows at the resolution of luma, by linear interpolation.
class Upsampler {
 public:
  // `left` is at the start of a chroma sample.
  Upsampler(const Stream& stream, Plane plane, Region mcus, int left, int width, Arena& arena)
      : kernels_(stream.kernels),
        plane_(plane),
        is_narrow_(stream.frame.components[0].blocks_across == 2),
        is_short_(stream.frame.components[0].blocks_down == 2),
        last_row_((stream.frame.height - 1) >> is_short_),
        left_(left >> is_narrow_),
        count_(ceil_div(width, 1 + is_narrow_)),
        row_(arena.allocate<uint8_t>(width)) {
    if (is_narrow_) repeat_sides(mcus, (stream.frame.width - 1) / 2);
  }

  // The biases alternate, so that rounding does not shift the colours.
  const uint8_t* row(int y) {
    const int near = y >> is_short_;
    const int far = is_short_ ? clamp(near + (y % 2 ? 1 : -1), 0, last_row_) : near;
    const ChromaRows rows{plane_.at(near, left_), plane_.at(far, left_)};
    if (is_narrow_) {
      kernels_.widen(rows, count_, is_short_ ? 8 : 4, is_short_ ? 7 : 8, row_);
    } else if (is_short_) {
      kernels_.blend(rows, count_, 1 + y % 2, row_);
    } else {
      return rows.near;
    }
    return row_;
  }

 private:
  void repeat_sides(Region mcus, int last_column) {
    const int right = min(last_column, (mcus.left + mcus.width) * kBlockSide - 1);
    for (int y = plane_.top; y < plane_.top + mcus.height * kBlockSide; ++y) {
      *plane_.at(y, plane_.left - 1) = *plane_.at(y, plane_.left);
      *plane_.at(y, right + 1) = *plane_.at(y, right);
    }
  }

  const Kernels& kernels_;
  const Plane plane_;
  const bool is_narrow_, is_short_;
  const int last_row_, left_, count_;
  uint8_t* const row_;
};

Pixels to_rgb(const Stream& stream, const Planes& planes, Region mcus, Region region,
              Arena& arena) {
  constexpr int kWidestVector = 16 * kBlocksPerVector;
  const int extra = region.left % stream.frame.components[0].blocks_across;
  const int left = region.left - extra, width = region.width + extra;
  Upsampler cb(stream, planes[1], mcus, left, width, arena);
  Upsampler cr(stream, planes[2], mcus, left, width, arena);
  const int64_t stride = 3 * ceil_div(width, kWidestVector) * kWidestVector;
  auto* rgb = arena.allocate<uint8_t>(region.height * stride);
  for (int i = 0, y = region.top; i < region.height; ++i, ++y) {
    stream.kernels.to_rgb(planes[0].at(y, left), cb.row(y), cr.row(y), width, rgb + i * stride);
  }
  return offset({rgb, stride}, 0, extra, 3);
}

}  // namespace

std::optional<Pixels> read_region(const Session& session, Bytes file, Region region, Arena& arena,
                                  const Kernels& kernels) {
  const std::optional<Frame> frame = describe_frame(session.info);
  if (!frame) return {};
  const Bytes stuffed = session.unread();
  const std::optional<Scan> scan = unstuff(stuffed, *frame, kernels, arena);
  if (!scan) return {};
  const ScanKey key = key_of(file.first(file.size() - stuffed.size()), *scan);
  RowEntries rows{recall_rows(key, *frame, arena), 1, 0};
  const Automaton* automaton = build_automaton(*frame, !rows.entries, arena);
  if (!automaton) return {};

  const Stream stream{*frame, *scan, *automaton, kernels};
  const bool in_color = session.info.out_color_space != JCS_GRAYSCALE;
  const Region mcus = mcus_under(region, *frame, in_color);
  if (!rows.entries) {
    const Entry* entries = index_scan(stream, arena);
    if (!entries) return {};
    remember_rows(key, *frame, entries);
    rows = {entries + mcus.left, frame->mcus_across, mcus.left};
  }
  const std::optional<Planes> planes = decode_planes(stream, rows, mcus, in_color ? 3 : 1, arena);
  if (!planes) return {};
  if (in_color) return to_rgb(stream, *planes, mcus, region, arena);
  return Pixels{planes->front().at(region.top, region.left), planes->front().stride};
}

}  // namespace jax_dali::jpeg
