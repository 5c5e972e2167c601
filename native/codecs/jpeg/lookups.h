// The look-up tables of one Huffman code. Most photo collections have different codes in every
// file, so building them must be cheap too.
#pragma once

#include <optional>

#include "codecs/jpeg/huffman.h"

namespace jax_dali::jpeg {

// A block can end without a code that says so. A skipping step therefore passes at most this many
// coefficients before its last symbol, and is not taken that close to the end.
inline constexpr int kMaxLead = 7;

// A range of the automaton's look-ups, indexed by the next `width` bits.
struct Table {
  int offset, width;
};

struct CodeTables {
  Table singles;     // One symbol.
  Table pairs;       // Or two, if the first is a small coefficient with no zeros before it.
  Table skips;       // As many as fit, without values.
  Table long_codes;  // What the others leave.
};

class LookupWriter {
 public:
  // Consumes the stream after a bad code, and ends no block.
  static constexpr Table kDrain{0, 1};

  explicit LookupWriter(Automaton& automaton);

  // Empty if the code is invalid or outlandish.
  std::optional<CodeTables> add(CodeList list, bool is_dc, bool with_skips);

 private:
  Table allocate(int width, int first = 0);

  Automaton& automaton_;
  int count_ = 0;
};

}  // namespace jax_dali::jpeg
