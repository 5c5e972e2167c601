// Folds a sample's stages into passes. Python decides which stages share a pass.
#pragma once

#include "image/resize.h"

namespace jax_dali {
namespace stages {

// kExtend is for a crop that follows a resize, whose filter then runs on past the image's edges.
enum class Overhang { kError, kPad, kTrim, kExtend };

HOST_DEVICE inline Fault keep(Pass& pass, int a, Interval kept, Overhang overhang) {
  Axis& axis = pass.axis[a];
  const int size = axis.result.size;
  if (overhang == Overhang::kTrim) kept = {clamp(kept.begin, 0, size), clamp(kept.end, 0, size)};
  if (kept.size() < 0 || (overhang == Overhang::kError && (kept.begin < 0 || kept.end > size))) {
    return {Fault::kOutOfBounds, a, {1.0f * kept.begin, 1.0f * kept.end, 1.0f * size}};
  }
  const auto moved = [&](int index) { return clamp(index - kept.begin, 0, kept.size()); };
  axis.result = {axis.result[kept.begin], axis.result.step, kept.size()};
  axis.real = {moved(axis.real.begin), moved(axis.real.end)};
  if (overhang == Overhang::kExtend) axis.real = {0, kept.size()}, pass.resamples = true;
  return {};
}

HOST_DEVICE inline Fault check_channels(PerChannel values, int channels) {
  if (values.fits(channels)) return {};
  return {Fault::kChannelCount, kChannels, {1.0f * values.count, 1.0f * channels}};
}

HOST_DEVICE inline Fault crop(Pass& pass, Fields fields) {
  const Overhang overhang = fields.choice<Overhang>();
  const bool truncates = fields.flag();
  for (int a = 0; a < kSpatialAxes; ++a) {
    const float wanted = fields.number(), position = fields.number();
    if (!(fabsf(wanted) <= kMaxExtent)) return {Fault::kSize, a, {wanted}};
    const int extent = pass.axis[a].result.size;
    const int size = wanted >= 1 ? static_cast<int>(wanted) : extent;
    if (!(0 <= position && position <= 1)) return {Fault::kPosition, a, {position}};
    const double exact = double{position} * (extent - size);
    const int begin = static_cast<int>(truncates ? exact : round(exact));
    if (const Fault fault = keep(pass, a, {begin, begin + size}, overhang)) return fault;
  }
  if (overhang != Overhang::kPad) return {};
  pass.fill = fields.per_channel();
  return check_channels(pass.fill, pass.channels);
}

// Each bound is a number of pixels plus a share of the extent. Shares such as 0.9 often land on
// half a pixel, where the product's precision decides; Python picks the one that DALI uses.
HOST_DEVICE inline Fault slice(Pass& pass, Fields fields) {
  const bool stop_is_length = fields.flag();
  const bool start_is_float = fields.flag(), stop_is_float = fields.flag();
  for (int a = 0; a < kSpatialAxes; ++a) {
    const auto bound = [&](Fields& from, bool is_float) {
      const double pixels = from.number(), part = double{from.number()} * pass.axis[a].result.size;
      return pixels + (is_float ? static_cast<float>(part) : part);
    };
    Fields again = fields;
    const double start = bound(again, start_is_float), origin = bound(fields, stop_is_float);
    const double stop = bound(fields, stop_is_float) + (stop_is_length ? origin : 0);
    if (!(fabs(start) + fabs(stop) < 1e9)) {
      return {Fault::kRegion, a, {static_cast<float>(start), static_cast<float>(stop)}};
    }
    const Interval kept{static_cast<int>(round(start)), static_cast<int>(round(stop))};
    if (const Fault fault = keep(pass, a, kept, Overhang::kError)) return fault;
  }
  return {};
}

HOST_DEVICE inline Fault random_crop(Pass& pass, Fields fields) {
  const Box box = RandomWindow(fields).draw(pass.shape()[kHeight], pass.shape()[kWidth]);
  keep(pass, kHeight, {box.top, box.top + box.height}, Overhang::kTrim);
  return keep(pass, kWidth, {box.left, box.left + box.width}, Overhang::kTrim);
}

HOST_DEVICE inline Fault flip(Pass& pass, Fields fields) {
  for (Axis& axis : pass.axis) {
    if (!fields.flag()) continue;
    const int size = axis.result.size;
    axis.result = {axis.result[size - 1], -axis.result.step, size};
    axis.real = {size - axis.real.end, size - axis.real.begin};
  }
  return {};
}

HOST_DEVICE inline Fault normalize(Pass& pass, Fields fields) {
  pass.normalizes = true;
  pass.normalizes_fill = pass.fill.count > 0;
  pass.dtype = fields.choice<DType>();
  pass.scale = fields.number();
  pass.shift = fields.number();
  pass.mean = fields.per_channel();
  pass.deviation = fields.per_channel();
  if (const Fault fault = check_channels(pass.mean, pass.channels)) return fault;
  if (const Fault fault = check_channels(pass.deviation, pass.channels)) return fault;
  if (fields.empty()) return {};

  pass.fill = fields.per_channel();
  while (pass.channels & (pass.channels - 1)) ++pass.channels;  // Up to a power of two.
  return check_channels(pass.fill, pass.channels);
}

HOST_DEVICE inline Fault fold(Pass& pass, StageKind kind, Fields fields) {
  switch (kind) {
    case StageKind::kCrop:
      return crop(pass, fields);
    case StageKind::kSlice:
      return slice(pass, fields);
    case StageKind::kRandomCrop:
      return random_crop(pass, fields);
    case StageKind::kFlip:
      return flip(pass, fields);
    case StageKind::kResize:
      return Resize(fields).fold(pass);
    case StageKind::kNormalize:
      return normalize(pass, fields);
    default:
      return {};
  }
}

}  // namespace stages

// Consumes `program` up to the end of one pass.
HOST_DEVICE inline Fault fold_pass(Pass& pass, Fields& program) {
  while (!program.empty()) {
    const StageKind kind = program.choice<StageKind>();
    const Fields fields = program.group();
    if (kind == StageKind::kNextPass) break;
    if (const Fault fault = stages::fold(pass, kind, fields)) return fault;
  }
  return {};
}

HOST_DEVICE inline Fault check_fit(Shape result, Shape room) {
  for (int a = 0; a < kAxisCount; ++a) {
    if (result[a] > room[a]) return {Fault::kDoesNotFit, a, {1.0f * result[a], 1.0f * room[a]}};
  }
  return {};
}

}  // namespace jax_dali
