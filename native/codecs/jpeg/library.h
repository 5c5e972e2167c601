// Decoding by libjpeg-turbo, which takes every kind of JPEG and judges every damaged one.
#pragma once

#include "codecs/jpeg/session.h"

namespace jax_dali::jpeg {

// Reads a region in the session's `out_color_space`, except that CMYK becomes RGB.
Pixels read_with_library(Session& session, Region region, Arena& arena);

}  // namespace jax_dali::jpeg
