// Each lane decodes a row of MCUs into its own buffer, which is transformed while it is in cache.
#include "codecs/jpeg/planes.h"

#include <algorithm>
#include <cstdlib>

namespace jax_dali::jpeg {
namespace {

class PlaneDecoder {
 public:
  PlaneDecoder(const Stream& stream, RowEntries entries, Region mcus, int components, Arena& arena)
      : stream_(stream),
        frame_(stream.frame),
        entries_(entries),
        mcus_(mcus),
        components_(components),
        mcu_size_(frame_.mcu_blocks * kBlockSize),
        right_(mcus.left + mcus.width),
        next_row_(mcus.top) {
    for (int c = 0; c < components; ++c) planes_[c] = allocate_plane(frame_.components[c], arena);
    const int size = (right_ - entries.column + max(kOvershoot, kBlocksPerVector)) * mcu_size_;
    for (Row& row : std::span(rows_).first(min(kLanes, mcus.height))) {
      row.coefficients = arena.allocate<int16_t>(size);
      std::fill_n(row.coefficients, size, 0);
    }
  }

  std::optional<Planes> run() {
    run_lanes(stream_.kernels.decode, stream_.automaton, stream_.scan.data.data(),
              [&](Lane<int16_t>& lane) { return next(lane); });
    return in_range_ ? std::optional(planes_) : std::nullopt;
  }

 private:
  struct Row {
    int16_t* coefficients;  // From the entries' column on.
    int index;
    int begin, end;  // The columns being decoded: they stop at a restart marker.
    std::array<int16_t, kMaxComponents> dc;
  };

  Plane allocate_plane(const Component& component, Arena& arena) const {
    constexpr int kMargin = 64;  // A whole cache line keeps the rows aligned.
    const int down = component.blocks_down * kBlockSide,
              across = component.blocks_across * kBlockSide;
    const int64_t stride = ceil_div(mcus_.width * across + 2, kMargin) * kMargin;
    auto* data = arena.allocate<uint8_t>(kMargin + mcus_.height * down * stride);
    return {data + kMargin, stride, mcus_.top * down, mcus_.left * across};
  }

  int16_t* mcu(const Row& row, int column) const {
    return row.coefficients + (column - entries_.column) * mcu_size_;
  }

  bool next(Lane<int16_t>& lane) {
    if (!lane.out) lane.id = next_row_ - mcus_.top;
    if (lane.out && continue_row(lane, rows_[lane.id])) return true;
    if (next_row_ == mcus_.top + mcus_.height) return false;
    Row& row = rows_[lane.id];
    row.index = next_row_++;
    const int since_restart =
        (row.index * frame_.mcus_across + mcus_.left) % frame_.restart_interval;
    start(lane, row, max(entries_.column, mcus_.left - since_restart));
    return true;
  }

  // Goes on after a restart marker, or finishes the row and returns false.
  bool continue_row(Lane<int16_t>& lane, Row& row) {
    std::fill_n(lane.out_end, kOvershoot * kBlockSize, 0);
    add_up_dc(row);
    if (row.end == right_) {
      finish(row);
      return false;
    }
    start(lane, row, row.end);
    return true;
  }

  // `column` is that of the entries, or follows a restart marker.
  void start(Lane<int16_t>& lane, Row& row, int column) {
    const auto [interval, since_restart] =
        std::div(row.index * frame_.mcus_across + column, frame_.restart_interval);
    const Entry entry = since_restart ? entries_.entries[row.index * entries_.stride]
                                      : Entry{stream_.scan.interval_starts[interval], {}};
    row.begin = column;
    row.end = min(right_, column + frame_.restart_interval - since_restart);
    row.dc = entry.dc;
    lane = {{entry.bit, 0}, mcu(row, row.begin), mcu(row, row.end), 0, lane.id};
  }

  // The stream holds differences.
  void add_up_dc(const Row& row) const {
    for (int c = 0; c < components_; ++c) {
      const Component& component = frame_.components[c];
      const int blocks = component.blocks_across * component.blocks_down;
      int16_t dc = row.dc[c];
      for (int column = row.begin; column < row.end; ++column) {
        int16_t* block = mcu(row, column) + component.first_block * kBlockSize;
        for (int i = 0; i < blocks; ++i, block += kBlockSize) *block = dc += *block;
      }
    }
  }

  void finish(const Row& row) {
    for (int c = 0; c < components_; ++c) {
      const Component& component = frame_.components[c];
      const int across = component.blocks_across;
      for (int y = 0; y < component.blocks_down; ++y) {
        const BlockRow blocks{
            mcu(row, mcus_.left) + (component.first_block + y * across) * kBlockSize,
            mcus_.width * across, across, frame_.mcu_blocks};
        uint8_t* out =
            planes_[c].at((row.index * component.blocks_down + y) * kBlockSide, planes_[c].left);
        in_range_ &=
            stream_.kernels.inverse_dct(blocks, component.quantizers, out, planes_[c].stride);
      }
    }
    std::fill(row.coefficients, mcu(row, right_), 0);
  }

  const Stream& stream_;
  const Frame& frame_;
  const RowEntries entries_;
  const Region mcus_;
  const int components_, mcu_size_, right_;
  int next_row_;
  bool in_range_ = true;
  Planes planes_{};
  Row rows_[kLanes];
};

}  // namespace

std::optional<Planes> decode_planes(const Stream& stream, RowEntries rows, Region mcus,
                                    int components, Arena& arena) {
  return PlaneDecoder(stream, rows, mcus, components, arena).run();
}

}  // namespace jax_dali::jpeg
