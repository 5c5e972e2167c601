// A scan is one chain of dependent look-ups, but a reader that starts at an arbitrary bit soon
// falls into step with the true one. So the scan is cut into pieces that are skipped side by side.
// The true reader then runs on into each next piece until both agree on the end of a block and on
// its place in the MCU, from where that piece's findings are true too. If they never agree, it runs
// through the whole piece: a guess decides only the speed.
#include "codecs/jpeg/index.h"

#include <algorithm>

namespace jax_dali::jpeg {
namespace {

// Nine in ten readers are in step after this many bits.
constexpr uint32_t kSettlingBits = 2048;

using SkipLane = Lane<uint32_t>;

struct Piece {
  uint32_t begin_bit, end_bit;
  bool is_guess;
  uint32_t* block_ends;  // Up to `lane.out`.
  SkipLane lane;

  // Sends the lane on for twice as far. A reader that is out of step may have met a bad code, which
  // ends its listing: it then guesses again from where it is.
  bool extend(SkipLane& running) const {
    Cursor& cursor = running.cursor;
    if (cursor.bit >= end_bit || running.out >= running.out_end) return false;
    if (is_guess && cursor.met_bad_code()) {
      cursor.state = 0;
      running.out = block_ends;
    }
    const uint32_t leg = max(kSettlingBits, cursor.bit - begin_bit);
    running.end_bit = cursor.bit + min(leg, end_bit - cursor.bit);
    return true;
  }
};

void cut(uint32_t begin_bit, uint32_t end_bit, int blocks, std::span<Piece> pieces, Arena& arena) {
  const auto bit = [&](size_t i) -> uint32_t {
    return begin_bit + uint64_t{end_bit - begin_bit} * i / pieces.size();
  };
  for (size_t i = 0; i < pieces.size(); ++i) {
    auto* ends = arena.allocate<uint32_t>(blocks + kOvershoot);
    pieces[i] = {bit(i), bit(i + 1), i > 0, ends, {{bit(i), 0}, ends, ends + blocks, 0, 0}};
  }
}

void skip(const Stream& stream, std::span<Piece> pieces) {
  size_t started = 0;
  run_lanes(stream.kernels.skip, stream.automaton, stream.scan.data.data(), [&](SkipLane& lane) {
    if (lane.out && pieces[lane.id].extend(lane)) return true;
    if (lane.out) pieces[lane.id].lane = lane;
    if (started == pieces.size()) return false;
    lane = pieces[started].lane;
    lane.id = started++;
    return true;
  });
}

// Lists the true ends of the blocks of one restart interval.
class TrueReader {
 public:
  // `bounds` takes the interval's start, and then the ends.
  TrueReader(const Stream& stream, std::span<const Piece> pieces, int blocks, uint32_t* bounds)
      : stream_(stream),
        pieces_(pieces),
        bounds_(bounds),
        lane_{{}, bounds + 1, bounds + 1 + blocks, pieces.back().end_bit, 0} {}

  // False if the interval does not hold all its blocks.
  bool run() {
    bounds_[0] = pieces_[0].begin_bit;
    adopt(pieces_[0], pieces_[0].block_ends);
    for (const Piece& piece : pieces_.subspan(1)) meet(piece);
    if (!lane_.is_done()) read_until(lane_.out_end);
    return lane_.out >= lane_.out_end && lane_.out_end[-1] <= lane_.end_bit;
  }

 private:
  void meet(const Piece& piece) {
    for (const uint32_t* guess = piece.block_ends; guess < piece.lane.out && !lane_.is_done();) {
      const int64_t blocks_apart = (guess + 1 - piece.block_ends) - (lane_.out - 1 - bounds_);
      if (*guess == lane_.out[-1] && blocks_apart % stream_.automaton.period == 0) {
        return adopt(piece, guess + 1);
      }
      if (*guess <= lane_.out[-1]) {
        ++guess;
      } else {
        read_until(lane_.out + 1);
      }
    }
  }

  void adopt(const Piece& piece, const uint32_t* from) {
    lane_.out = std::copy_n(from, min(piece.lane.out - from, lane_.out_end - lane_.out), lane_.out);
    lane_.cursor = piece.lane.cursor;
  }

  void read_until(uint32_t* out_end) {
    std::swap(lane_.out_end, out_end);
    stream_.kernels.skip(stream_.automaton, stream_.scan.data.data(), {&lane_, 1});
    lane_.out_end = out_end;
  }

  const Stream& stream_;
  const std::span<const Piece> pieces_;
  uint32_t* const bounds_;
  SkipLane lane_;
};

// Adds up the DC differences, which start the blocks.
void list_entries(const Stream& stream, const uint32_t* block_starts, std::span<Entry> entries) {
  const Frame& frame = stream.frame;
  for (size_t i = 0; i < entries.size(); ++i) entries[i] = {block_starts[i * frame.mcu_blocks], {}};
  for (int block = 0; block < frame.mcu_blocks; ++block) {
    const DcReader reader(stream.automaton, block);
    const uint8_t* data = stream.scan.data.data();
    const int component = frame.component_of_block[block], stride = frame.mcu_blocks;
    int16_t sum = 0;
    for (size_t i = 1; i < entries.size(); ++i) {
      sum += reader.read(data, block_starts[(i - 1) * stride + block]);
      entries[i].dc[component] += sum;
    }
  }
}

}  // namespace

const Entry* index_scan(const Stream& stream, Arena& arena) {
  const Frame& frame = stream.frame;
  const std::span<const uint32_t> starts = stream.scan.interval_starts;
  const int intervals = starts.size() - 1;
  const auto mcus_in = [&](int interval) {
    return min(frame.restart_interval, frame.mcu_count() - interval * frame.restart_interval);
  };
  const int cuts =
      clamp<int>(starts.back() / intervals / (2 * kSettlingBits), 1, ceil_div(kLanes, intervals));
  const std::span pieces(arena.allocate<Piece>(intervals * cuts), intervals * cuts);
  const auto pieces_of = [&](int interval) { return pieces.subspan(interval * cuts, cuts); };
  for (int i = 0; i < intervals; ++i) {
    cut(starts[i], starts[i + 1], mcus_in(i) * frame.mcu_blocks, pieces_of(i), arena);
  }
  skip(stream, pieces);

  auto* entries = arena.allocate<Entry>(frame.mcu_count());
  auto* bounds = arena.allocate<uint32_t>(1 + mcus_in(0) * frame.mcu_blocks + kOvershoot);
  for (int i = 0; i < intervals; ++i) {
    if (!TrueReader(stream, pieces_of(i), mcus_in(i) * frame.mcu_blocks, bounds).run())
      return nullptr;
    list_entries(stream, bounds,
                 {entries + i * frame.restart_interval, static_cast<size_t>(mcus_in(i))});
  }
  return entries;
}

}  // namespace jax_dali::jpeg
