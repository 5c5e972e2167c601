// From a file's channels and depth to the colour space and element type that were asked for.
#pragma once

#include "codecs/decoder.h"

namespace jax_dali {

int channels_of(ColorSpace color, int stored_channels);

// `size` and `dtype` describe `pixels`, as in StoredImage. Copies only if something changes.
Pixels convert(Pixels pixels, ImageSize size, DType dtype, const DecodeOptions& options,
               Arena& arena);

}  // namespace jax_dali
