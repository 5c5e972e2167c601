#include "codecs/jpeg/automaton.h"

#include <algorithm>
#include <array>

#include "codecs/jpeg/lookups.h"

namespace jax_dali::jpeg {
namespace {

// The place in a block of each coefficient, in the order of the stream.
constexpr auto kZigzag = [] {
  std::array<uint8_t, kBlockSize> places{};
  for (int k = 0, diagonal = 0; k < kBlockSize; ++diagonal) {
    for (int i = 0; i <= diagonal; ++i) {
      const int row = diagonal % 2 ? i : diagonal - i, column = diagonal - row;
      if (max(row, column) < kBlockSide) places[k++] = row * kBlockSide + column;
    }
  }
  return places;
}();

// The tables that a block's states read, and those of the block after it.
struct BlockTables {
  const CodeTables &dc, &ac, &next_dc;
};

void write_tables(Automaton& automaton, int block, Mode mode, BlockTables tables) {
  const int first = block * kStatesPerBlock;
  const auto set = [&](int begin, int end, Table table) {
    std::fill_n(automaton.table[mode] + first + begin, end - begin, table.offset);
    std::fill_n(automaton.shift[mode] + first + begin, end - begin, 64 - table.width);
  };
  const int near_end = kBlockSize - (mode == kSkip ? kMaxLead : 1);
  set(0, 1, tables.dc.singles);
  set(1, near_end, mode == kSkip ? tables.ac.skips : tables.ac.pairs);
  set(near_end, kEndOfBlock, tables.ac.singles);
  set(kEndOfBlock, kLongCode, tables.next_dc.singles);
  set(kLongCode, kLongCode + 1, tables.dc.long_codes);
  set(kLongCode + 1, kBadCode, tables.ac.long_codes);
  set(kBadCode, kStatesPerBlock, LookupWriter::kDrain);

  int64_t* stride = automaton.stride[mode] + first;
  std::fill_n(stride, kStatesPerBlock, 0);
  std::fill_n(stride + kEndOfBlock, kBlockSize,
              mode == kSkip ? sizeof(uint32_t) : kBlockSize * sizeof(int16_t));
}

void write_transitions(Automaton& automaton, int block) {
  const int first = block * kStatesPerBlock;
  const int next = (block + 1) % automaton.period * kStatesPerBlock;
  uint32_t* base = automaton.base + first;
  for (int k = 0; k < kBlockSize; ++k) {
    base[k] = base[kLongCode + k] = first + k;
    base[kEndOfBlock + k] = next;
    base[kBadCode + k] = first + kBadCode;
  }

  // A run of zeros past the end of a block puts its coefficient last, as in the library.
  uint8_t* place = automaton.place + first;
  std::fill_n(place, kLongCode, kZigzag.back());
  std::ranges::copy(kZigzag, place + 1);
  // Finding a long code yields a stray value. The next block's first coefficient overwrites it.
  std::fill(place + kLongCode, place + kStatesPerBlock, kBlockSize);

  uint8_t* next_place = automaton.next_place + first;
  std::fill_n(next_place, kStatesPerBlock, 0);
  std::ranges::copy(kZigzag, next_place);
  std::ranges::copy(kZigzag, next_place + kLongCode);
}

}  // namespace

const Automaton* build_automaton(const Frame& frame, bool with_skipping, Arena& arena) {
  Automaton& automaton = *arena.allocate<Automaton>(1);
  LookupWriter writer(automaton);
  std::optional<CodeTables> dc[kMaxComponents], ac[kMaxComponents];
  automaton.period = 1;
  for (int c = 0; c < frame.component_count; ++c) {
    const Component& component = frame.components[c];
    const bool same_dc = c > 0 && component.dc == frame.components[c - 1].dc;
    const bool same_ac = c > 0 && component.ac == frame.components[c - 1].ac;
    dc[c] = same_dc ? dc[c - 1] : writer.add(component.dc, true, with_skipping);
    ac[c] = same_ac ? ac[c - 1] : writer.add(component.ac, false, with_skipping);
    if (!dc[c] || !ac[c]) return nullptr;
    if (c > 0 && !(same_dc && same_ac)) automaton.period = frame.mcu_blocks;
  }
  for (int block = 0; block < automaton.period; ++block) {
    const int c = frame.component_of_block[block];
    const int next = frame.component_of_block[(block + 1) % automaton.period];
    const BlockTables tables{*dc[c], *ac[c], *dc[next]};
    write_transitions(automaton, block);
    write_tables(automaton, block, kDecode, tables);
    if (with_skipping) write_tables(automaton, block, kSkip, tables);
  }
  return &automaton;
}

}  // namespace jax_dali::jpeg
