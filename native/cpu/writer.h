#pragma once

#include "cpu/rows.h"

namespace jax_dali {

// The last step of a pass: normalises rows, if it should, and stores them in the output's type.
class Writer {
 public:
  // `band` is the tallest that will be written.
  Writer(const Pass& pass, const Rows& band, Arena& arena);

  // `from` is arranged like `to`, and holds zeros in the channels that are padding.
  void write(const Rows& from, const Rows& to) const;

 private:
  bool normalizes_;
  AffineTable table_;
  Rows floats_;
};

}  // namespace jax_dali
