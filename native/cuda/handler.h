#pragma once

#include "xla/ffi/api/c_api.h"

namespace jax_dali::cuda {

// The operands and results of the CPU's target, then a workspace of `sizeof(Plan)` bytes a sample.
XLA_FFI_Error* image_chain(XLA_FFI_CallFrame* frame);

}  // namespace jax_dali::cuda
