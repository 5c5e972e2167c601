// Decodes a region of a common JPEG several times faster than the library, to the same bits.
#pragma once

#include <optional>

#include "codecs/jpeg/kernels.h"
#include "codecs/jpeg/session.h"

namespace jax_dali::jpeg {

// The session has read the header of `file`, and is left as it is. Empty if the file is unusual or
// damaged, which is for the library to judge.
std::optional<Pixels> read_region(const Session& session, Bytes file, Region region, Arena& arena,
                                  const Kernels& kernels = *supported_kernels().front());

}  // namespace jax_dali::jpeg
