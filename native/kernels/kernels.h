// Every CPU kernel. Python calls one by its name, through XLA or directly.
#pragma once

#include "runtime/call.h"

namespace jax_dali {

// See image/chain_config.h.
void image_chain(Sample& sample);

// (int32[2] height and width, float[] fields of a RandomWindow) -> (int32[2] anchor, int32[2] size)
void random_window(Sample& sample);

// (uint32 epoch, int32 position) -> int32 index
void shuffle(Sample& sample);

// (int32 index) -> the record, whose size is the output's
void read_record(Sample& sample);

// (int32 status) -> true, or that status's error
void check_status(Sample& sample);

// () -> an uninitialised array
inline void reserve(Sample&) {}

inline constexpr Kernel kKernels[] = {
    {"image_chain", image_chain, true},    {"random_window", random_window, false},
    {"shuffle", shuffle, false},           {"read_record", read_record, false},
    {"check_status", check_status, false}, {"reserve", reserve, false},
};

}  // namespace jax_dali
