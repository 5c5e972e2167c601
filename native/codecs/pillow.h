// The Python side of decoding.
#pragma once

#include <nanobind/nanobind.h>

namespace jax_dali {

// Makes `open_image` pass formats other than JPEG and PNG to Pillow, and defines
// `forget_jpeg_rows`.
void bind_pillow(nanobind::module_& module);

}  // namespace jax_dali
