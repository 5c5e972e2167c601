#include "image/faults.h"

#include "base/error.h"

namespace jax_dali {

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
