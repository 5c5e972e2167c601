// The geometry of a resize: from its arguments and the input's size to a filter for each axis.
#pragma once

#include "image/random_window.h"

namespace jax_dali {

// Stages hold their sizes in floats, which count exactly up to here.
inline constexpr float kMaxExtent = 0x1p24f;

class Resize {
 public:
  HOST_DEVICE explicit Resize(Fields fields)
      : first_axis_(kSpatialAxes - fields.integer()),
        dtype_(fields.choice<DType>()),
        mode_(fields.choice<Mode>()),
        antialias_(fields.flag()),
        subpixel_(fields.flag()),
        shrinking_(fields.integer()),
        growing_(fields.integer()),
        rest_(fields) {
    for (int a = first_axis_; a < kSpatialAxes; ++a) size_[a] = rest_.number();
    for (int a = first_axis_; a < kSpatialAxes; ++a) limit_[a] = rest_.number();
  }

  HOST_DEVICE Fault fold(Pass& pass) {
    if (!is_interpolation(shrinking_)) return {Fault::kInterpolation, 0, {1.0f * shrinking_}};
    if (!is_interpolation(growing_)) return {Fault::kInterpolation, 0, {1.0f * growing_}};
    choose_region(pass.shape());
    for (int a = first_axis_; a < kSpatialAxes; ++a) {
      if (pass.axis[a].result.size == 0) return {Fault::kEmptyInput, a};
      if (!region_is_sane(a, pass.axis[a].result.size)) {
        return {Fault::kRegion, a, {low_[a], high_[a]}};
      }
      if (!(fabsf(size_[a]) <= kMaxExtent)) return {Fault::kSize, a, {size_[a]}};
      widen_if_empty(a);
    }
    mode_ == Mode::kDefault || mode_ == Mode::kStretch ? complete_size() : keep_aspect_ratio();
    for (int a = first_axis_; a < kSpatialAxes; ++a) {
      if (!(fabsf(size_[a]) <= kMaxExtent)) return {Fault::kSize, a, {size_[a]}};
      fold_axis(a, pass.axis[a]);
    }
    pass.resamples = true;
    pass.resampled = pass.dtype = dtype_;
    return {};
  }

 private:
  enum class Mode { kDefault, kStretch, kNotLarger, kNotSmaller };
  enum class Region { kWhole, kAbsolute, kRelative, kRandom };

  HOST_DEVICE static bool is_interpolation(int number) {
    return 0 <= number && number <= static_cast<int>(Interpolation::kGaussian);
  }

  HOST_DEVICE double span(int a) const { return fabsf(high_[a] - low_[a]); }
  // A float, as in DALI: that decides which way an extent of exactly n + 0.5 rounds.
  HOST_DEVICE float zoom(int a) const { return fabsf(size_[a]) / span(a); }

  HOST_DEVICE void choose_region(Shape input) {
    for (int a = first_axis_; a < kSpatialAxes; ++a) high_[a] = input[a];
    const Region region = rest_.choice<Region>();
    if (region == Region::kRandom) {
      const Box box = RandomWindow(rest_).draw(input[kHeight], input[kWidth]);
      low_[kHeight] = box.top, high_[kHeight] = box.top + box.height;
      low_[kWidth] = box.left, high_[kWidth] = box.left + box.width;
    } else if (region != Region::kWhole) {
      const auto unit = [&](int a) { return region == Region::kRelative ? input[a] : 1.0; };
      for (int a = first_axis_; a < kSpatialAxes; ++a) low_[a] = rest_.number() * unit(a);
      for (int a = first_axis_; a < kSpatialAxes; ++a) high_[a] = rest_.number() * unit(a);
    }
  }

  // Antialiasing reads the whole region, so the work grows with it even past the image's edges.
  HOST_DEVICE bool region_is_sane(int a, int extent) const {
    return fabsf(low_[a]) + fabsf(high_[a]) < 1e9f && span(a) <= max(16.0 * extent, 65536.0);
  }

  HOST_DEVICE void widen_if_empty(int a) {
    const float least = max(1e-3f, fabsf(low_[a]) * 0x1p-21f);
    if (span(a) >= least) return;
    const float half = copysignf(least / 2, high_[a] - low_[a]);
    low_[a] -= half, high_[a] += half;
  }

  // Missing extents stay as they are, or follow the geometric mean of the others' zoom.
  HOST_DEVICE void complete_size() {
    double product = 1;
    int given = 0;
    for (int a = first_axis_; a < kSpatialAxes; ++a) {
      if (size_[a] != 0) product *= zoom(a), ++given;
    }
    const double mean = mode_ == Mode::kStretch ? 1 : given == 2 ? sqrt(product) : product;
    for (int a = first_axis_; a < kSpatialAxes; ++a) {
      if (size_[a] == 0) size_[a] = span(a) * mean;
      if (limit_[a] > 0) size_[a] = clamp(size_[a], -limit_[a], limit_[a]);
    }
  }

  HOST_DEVICE void keep_aspect_ratio() {
    double common = 0;
    for (int a = first_axis_; a < kSpatialAxes; ++a) {
      if (size_[a] == 0) continue;
      const bool decides = mode_ == Mode::kNotLarger ? zoom(a) < common : zoom(a) > common;
      if (common == 0 || decides) common = zoom(a);
    }
    if (common == 0) common = 1;
    for (int a = first_axis_; a < kSpatialAxes; ++a) {
      if (limit_[a] > 0) common = min(common, limit_[a] / span(a));
    }
    for (int a = first_axis_; a < kSpatialAxes; ++a) {
      if (zoom(a) != common) size_[a] = copysign(span(a) * common, double{size_[a]});
    }
  }

  HOST_DEVICE void fold_axis(int a, Axis& axis) const {
    const float wanted = fabsf(size_[a]);
    const int size = max(1, static_cast<int>(roundf(wanted)));
    // Rounding the size then changes the region, about its centre, instead of the scale. As in
    // DALI, a size near zero makes it at most ten times as long.
    const double grown = subpixel_ ? size / max(double{wanted}, 0.1) : 1;
    const double length = (double{high_[a]} - low_[a]) * (size_[a] < 0 ? -grown : grown);
    const float origin = (double{low_[a]} + high_[a] - length) / 2, scale = length / size;

    const bool shrinks = fabsf(scale) > 1;
    const auto kind = static_cast<Interpolation>(shrinks ? shrinking_ : growing_);
    const float stretch = shrinks && antialias_ ? fabsf(scale) : 1;
    axis = {axis.result, {kind, origin, scale, stretch}, {0, 1, size}, {0, size}};
  }

  int first_axis_;
  DType dtype_;
  Mode mode_;
  bool antialias_, subpixel_;
  int shrinking_, growing_;
  Fields rest_;
  float size_[kSpatialAxes] = {}, limit_[kSpatialAxes] = {};
  float low_[kSpatialAxes] = {}, high_[kSpatialAxes] = {};
};

}  // namespace jax_dali
