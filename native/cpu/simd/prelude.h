// Everything that the kernels share with the rest of the program. It is included before the
// instruction set widens, so the linker cannot pick a wide copy of a shared inline function. The
// kernels themselves have internal linkage.
#pragma once

#include <array>
#include <limits>
#include <utility>

#include "cpu/kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define PRAGMA(text) _Pragma(#text)
#if defined(__clang__)
#define BEGIN_TARGET(features) \
  PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define END_TARGET PRAGMA(clang attribute pop)
#else
#define BEGIN_TARGET(features) PRAGMA(GCC push_options) PRAGMA(GCC target(features))
#define END_TARGET PRAGMA(GCC pop_options)
#endif

#define ALWAYS_INLINE __attribute__((always_inline))
#define UNROLL PRAGMA(GCC unroll 16)
// GCC would unroll a short loop first, and then fail to vectorise it.
#define KEEP_LOOP PRAGMA(GCC unroll 1)
