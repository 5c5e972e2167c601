#pragma once

#include <string>

#include "image/program.h"

namespace jax_dali {

// The cause alone, which is all that a device reports.
const char* summary(Fault::Kind kind);

// The cause, with the values received.
std::string describe(const Fault& fault);

}  // namespace jax_dali
