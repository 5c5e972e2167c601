#include "image/faults.h"

#include "base/error.h"

namespace jax_dali {

const char* summary(Fault::Kind kind) {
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

std::string describe(const Fault& fault) {
  static constexpr const char* kAxisNames[] = {"depth", "height", "width", "channel count",
                                               "frame count"};
  const char *cause = summary(fault.kind), *axis = kAxisNames[fault.axis];
  const auto [a, b, c] = fault.value;
  switch (fault.kind) {
    case Fault::kOutOfBounds:
      return concat(cause, ": it spans ", a, " to ", b, ", but the image's ", axis, " is ", c);
    case Fault::kRegion:
      return concat(cause, ", but it spans ", a, " to ", b, " in ", axis);
    case Fault::kEmptyInput:
      return concat(cause, ", and its ", axis, " is 0");
    case Fault::kInterpolation:
      return concat(cause, ", but got ", a);
    case Fault::kChannelCount:
      return concat(cause, ", but got ", a, " values for ", b, " channels");
    case Fault::kDoesNotFit:
      return concat(cause, ": its ", axis, " is ", a, ", and the bound is ", b);
    default:
      return concat(cause, ", but got ", a, " for the ", axis);
  }
}

}  // namespace jax_dali
