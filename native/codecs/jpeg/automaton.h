// Builds the automaton for a file.
#pragma once

#include "codecs/jpeg/huffman.h"

namespace jax_dali::jpeg {

// Prepares kDecode and, if `with_skipping`, kSkip. Null if a code is invalid or outlandish.
const Automaton* build_automaton(const Frame& frame, bool with_skipping, Arena& arena);

}  // namespace jax_dali::jpeg
