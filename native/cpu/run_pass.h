#pragma once

#include "base/arena.h"
#include "image/pass.h"

namespace jax_dali {

// Writes `pass.shape()` elements of `output`, as image/pixel.h defines them, and nothing else.
// Reads only the `needed()` part of `input`, which need not be followed by any slack.
void run_pass(const Pass& pass, const View& input, const View& output, Arena& arena);

// "avx512", "avx2" or "baseline": the widest that this processor has. The environment variable
// JAX_DALI_ISA may name a narrower one. All give the same bits.
const char* instruction_set();

}  // namespace jax_dali
