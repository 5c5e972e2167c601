// The parts of a pass. Their views have runs (see rows.h).
#pragma once

#include "base/arena.h"
#include "image/pass.h"

namespace jax_dali {

// Writes what lies outside the real part of `output`.
void pad(const Pass& pass, const View& output, Arena& arena);

// These take the needed part of the input and the real part of the output, which is not empty.
void resample(const Pass& pass, const View& input, const View& output, Arena& arena);
void pick(const Pass& pass, const View& input, const View& output, Arena& arena);
void transfer(const Pass& pass, const View& input, const View& output, Arena& arena);

// Whether `pick` can stand in for `resample`.
bool only_picks(const Pass& pass, const View& input, const View& output);

}  // namespace jax_dali
