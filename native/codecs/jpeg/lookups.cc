#include "codecs/jpeg/lookups.h"

#include <algorithm>
#include <array>
#include <span>

namespace jax_dali::jpeg {
namespace {

// Bits per look-up. Wider tables save steps, but take longer to build and crowd the first cache.
constexpr int kDcWidth = 8, kAcWidth = 10, kSkipWidth = 11;

constexpr Move kBad{0, kBadCode}, kLong{0, kLongCode};

struct Symbol {
  int code, length;  // Of the Huffman code.
  int size;          // Bits of the coefficient that follow.
  int advance;

  int bits() const { return length + size; }
  Move move() const { return {static_cast<uint8_t>(bits()), static_cast<uint8_t>(advance)}; }

  // The number of look-ups of `width` bits that start with this code.
  int count(int width) const { return 1 << (width - length); }

  // What turns its bits into the coefficient, which is negative if it starts with a zero bit.
  int bias(bool is_negative) const { return (is_negative ? 1 - (1 << size) : 0) - (code << size); }
};

// In order of code, which is also the order of length and of their look-ups.
using Symbols = std::span<const Symbol>;

// Empty if the list is invalid for 8-bit samples.
Symbols list_symbols(CodeList list, bool is_dc, std::array<Symbol, 256>& storage) {
  size_t count = 0;
  for (int length = 1, code = 0; length <= 16; ++length, code *= 2) {
    for (int i = 0; i < list.counts[length]; ++i, ++code) {
      if (count == storage.size() || code + 1 >= 1 << length) return {};
      const int run = list.symbols[count] >> 4, size = list.symbols[count] & 15;
      if (is_dc ? run > 0 || size > 11 : size > 10) return {};
      const bool ends_block = !is_dc && size == 0 && run != 15;
      storage[count++] = {code, length, size, ends_block ? kEndOfBlock : run + 1};
    }
  }
  return {storage.data(), count};
}

// The leading symbols whose code and sign lie within `width` bits, and that one step may consume.
Symbols fitting(Symbols symbols, int width, int max_bits) {
  return {symbols.begin(), std::ranges::find_if(symbols, [&](const Symbol& symbol) {
            return symbol.length + (symbol.size > 0) > width || symbol.bits() > max_bits;
          })};
}

int count_lookups(Symbols symbols, int width) {
  return symbols.empty() ? 0 : (symbols.back().code + 1) * symbols.back().count(width);
}

struct Lookups {
  Move* moves;
  Values* values;

  Lookups operator+(int count) const { return {moves + count, values + count}; }
};

void write_singles(Symbols symbols, int width, Lookups out, int count, Move otherwise) {
  const Move* const end = out.moves + count;
  for (const Symbol& symbol : symbols) {
    const auto values = [&](bool is_negative) {
      return Values{0, static_cast<uint8_t>(64 - symbol.bits()),
                    static_cast<uint16_t>(symbol.bias(is_negative))};
    };
    const int count = symbol.count(width);
    std::fill_n(out.moves, count, symbol.move());
    std::fill_n(std::fill_n(out.values, count / 2, values(true)), count - count / 2, values(false));
    out = out + count;
  }
  std::fill_n(out.moves, end - out.moves, otherwise);
  std::fill_n(out.values, end - out.moves, Values{});
}

void write_pairs(Symbols symbols, Lookups singles, Lookups out) {
  std::copy_n(singles.moves, 1 << kAcWidth, out.moves);
  std::copy_n(singles.values, 1 << kAcWidth, out.values);
  for (const Symbol& first : symbols) {
    const int bits = first.bits(), rest = kAcWidth - bits;
    if (first.advance != 1 || first.size > 7 || rest <= 0) continue;
    const int seconds = count_lookups(fitting(symbols, rest, kMaxStepBits - bits), rest);
    for (int i = 0; i < seconds; ++i) {
      const Move move = singles.moves[i << bits];
      const Values values = singles.values[i << bits];
      for (int value = 0; value < 1 << first.size; ++value) {
        const int prefix = first.code << first.size | value, index = prefix << rest | i;
        out.moves[index] = {static_cast<uint8_t>(bits + move.bits),
                            static_cast<uint8_t>(min(move.advance + 1, kEndOfBlock))};
        out.values[index] = {static_cast<int8_t>(prefix + first.bias(2 * value < 1 << first.size)),
                             static_cast<uint8_t>(values.shift - bits),
                             static_cast<uint16_t>(values.bias - (prefix << move.bits))};
      }
    }
  }
}

// The skipping tables of every width `w`, each from index `1 << w`.
struct Skips {
  uint8_t bits[2 << kSkipWidth], advance[2 << kSkipWidth];
  uint8_t lead[2 << kSkipWidth];  // Coefficients before the last symbol.

  // Each look-up is a symbol and then, if one step may take both, a look-up of a narrower table.
  void write(Symbols symbols, int width) {
    int out = 1 << width;
    for (const Symbol& first : symbols) {
      if (first.length > width) break;
      const int count = first.count(width), rests = count >> first.size;
      if (rests <= 1 || first.advance > kMaxLead) {
        fill(out, count, first.move());
      } else {
        join(first.move(), rests, out);
        for (int done = rests; done < count; done *= 2) {
          for (uint8_t* field : {bits, advance, lead})
            std::copy_n(field + out, done, field + out + done);
        }
      }
      out += count;
    }
    fill(out, (2 << width) - out, kLong);
  }

  void fill(int out, int count, Move move) {
    std::fill_n(bits + out, count, move.bits);
    std::fill_n(advance + out, count, move.advance);
    std::fill_n(lead + out, count, 0);
  }

  void join(Move first, int count, int out) {
    for (int i = 0; i < count; ++i) {
      const uint8_t all_bits = first.bits + bits[count + i],
                    all_lead = first.advance + lead[count + i];
      const uint8_t all_advance = min<uint8_t>(first.advance + advance[count + i], kEndOfBlock);
      const bool fits =
          (all_bits != first.bits) & (all_bits <= kMaxStepBits) & (all_lead <= kMaxLead);
      bits[out + i] = fits ? all_bits : first.bits;
      advance[out + i] = fits ? all_advance : first.advance;
      lead[out + i] = fits ? all_lead : 0;
    }
  }
};

void write_skips(Symbols symbols, Move* out) {
  Skips skips;
  int fewest_bits = kSkipWidth;
  for (const Symbol& symbol : symbols) fewest_bits = min(fewest_bits, symbol.bits());
  for (int width = 1; width <= kSkipWidth - fewest_bits; ++width) skips.write(symbols, width);
  skips.write(symbols, kSkipWidth);
  for (int i = 0, from = 1 << kSkipWidth; i < 1 << kSkipWidth; ++i, ++from) {
    out[i] = {skips.bits[from], skips.advance[from]};
  }
}

}  // namespace

LookupWriter::LookupWriter(Automaton& automaton) : automaton_(automaton) {
  allocate(kDrain.width);
  write_singles({}, kDrain.width, {automaton.moves, automaton.values}, count_, {kMaxStepBits, 0});
}

// The look-ups before `first` are never made, and take no room.
Table LookupWriter::allocate(int width, int first) {
  count_ += (1 << width) - first;
  return {count_ - (1 << width), width};
}

std::optional<CodeTables> LookupWriter::add(CodeList list, bool is_dc, bool with_skips) {
  std::array<Symbol, 256> storage;
  const Symbols symbols = list_symbols(list, is_dc, storage);
  if (symbols.empty()) return {};
  const int width = is_dc ? kDcWidth : kAcWidth;
  const int long_width = max(symbols.back().length + 1, width);
  const Symbols shorts = fitting(symbols, width, kMaxStepBits);
  const int first_long = count_lookups(shorts, long_width);

  CodeTables tables;
  tables.singles = allocate(width);
  tables.pairs = is_dc ? tables.singles : allocate(width);
  tables.skips = is_dc ? tables.singles : allocate(kSkipWidth);
  tables.long_codes = allocate(long_width, first_long);
  if (count_ > kMaxLookups) return {};

  const Lookups all{automaton_.moves, automaton_.values}, singles = all + tables.singles.offset;
  write_singles(shorts, width, singles, 1 << width, kLong);
  write_singles(symbols.subspan(shorts.size()), long_width,
                all + (tables.long_codes.offset + first_long), (1 << long_width) - first_long,
                kBad);
  if (!is_dc) write_pairs(shorts, singles, all + tables.pairs.offset);
  if (!is_dc && with_skips) write_skips(shorts, all.moves + tables.skips.offset);
  return tables;
}

}  // namespace jax_dali::jpeg
