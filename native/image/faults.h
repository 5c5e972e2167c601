#pragma once

#include <string>

#include "image/program.h"

namespace jax_dali {

// The cause alone, which is all that a device reports.
HOST_DEVICE inline const char* summary(Fault::Kind kind) {
  switch (kind) {
    case Fault::kPosition:
      return "a crop position must be between 0 and 1";
    case Fault::kOutOfBounds:
      return "the window is out of bounds";
    case Fault::kSize:
      return "a size must be a number no larger than 16777216";
    case Fault::kRegion:
      return "a slice or a region of interest must be finite, and not far larger than the image";
    case Fault::kInterpolation:
      return "an interpolation must be a member of DALIInterpType";
    case Fault::kChannelCount:
      return "mean, std and fill_values take one value, or one for each channel";
    case Fault::kEmptyInput:
      return "an empty image cannot be resized";
    case Fault::kDoesNotFit:
      return "the sample is larger than max_shape";
    default:
      return "";
  }
}

// The cause, with the values received.
std::string describe(const Fault& fault);

}  // namespace jax_dali
