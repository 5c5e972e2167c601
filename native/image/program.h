// A sample's stages, as `jax_dali/_stages.py` writes them into one row of floats:
//
//   kind, field count, fields...,  kind, field count, fields...,  ...
//
// Kinds and fields may differ from sample to sample; the counts may not.
#pragma once

#include "image/pass.h"

namespace jax_dali {

enum class StageKind { kSkip, kNextPass, kCrop, kSlice, kRandomCrop, kFlip, kResize, kNormalize };

class Fields {
 public:
  HOST_DEVICE Fields(const float* values, int64_t count) : next_(values), end_(values + count) {}

  HOST_DEVICE bool empty() const { return next_ >= end_; }
  HOST_DEVICE float number() { return *next_++; }
  HOST_DEVICE bool flag() { return number() != 0; }

  // Large enough for any extent, small enough that sums do not overflow.
  HOST_DEVICE int integer() { return static_cast<int>(clamp(number(), -0x1p28f, 0x1p28f)); }

  template <class Enum>
  HOST_DEVICE Enum choice() {
    return static_cast<Enum>(integer());
  }

  // A count, then that many fields.
  HOST_DEVICE Fields group() {
    const int count = integer();
    next_ += count;
    return {next_ - count, count};
  }

  HOST_DEVICE PerChannel per_channel() {
    const Fields values = group();
    return {values.next_, static_cast<int>(values.end_ - values.next_)};
  }

 private:
  const float* next_;
  const float* end_;
};

// Why a stage cannot be applied to a sample. Device code cannot throw, so this is a value.
struct Fault {
  enum Kind : int32_t {
    kNone,
    kPosition,
    kOutOfBounds,
    kSize,
    kRegion,
    kInterpolation,
    kChannelCount,
    kEmptyInput,
    kDoesNotFit,
    kKindCount,
  };

  Kind kind = kNone;
  int axis = 0;
  float value[3] = {};  // See describe() in faults.cc.

  HOST_DEVICE explicit operator bool() const { return kind != kNone; }
};

}  // namespace jax_dali
