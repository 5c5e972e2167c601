// The random window of `random_resized_crop`, `image_random_crop` and `random_crop_generator`.
#pragma once

#include "base/random.h"
#include "image/program.h"

namespace jax_dali {

struct Box {
  int top, left, height, width;
};

class RandomWindow {
 public:
  HOST_DEVICE explicit RandomWindow(Fields& fields)
      : min_area_(fields.number()),
        max_area_(fields.number()),
        min_ratio_(fields.number()),
        max_ratio_(fields.number()),
        attempts_(fields.integer()),
        random_(read_seed(fields)) {}

  HOST_DEVICE Box draw(int height, int width) {
    if (height <= 0 || width <= 0) return {0, 0, 0, 0};
    Box box = draw_size(height, width);
    box.top = random_.below(height - box.height + 1);
    box.left = random_.below(width - box.width + 1);
    return box;
  }

 private:
  // A float holds 24 bits exactly.
  HOST_DEVICE static uint64_t read_seed(Fields& fields) {
    const uint64_t high = fields.integer();
    return high << 24 | fields.integer();
  }

  HOST_DEVICE static int extent(double value) { return static_cast<int>(clamp(value, 1.0, 1e9)); }

  // In double, so that the last bit of exp and log, which differs between devices, moves no edge.
  HOST_DEVICE Box draw_size(int height, int width) {
    const double area = static_cast<double>(height) * width;
    const int tallest = min(height, extent(width / min_ratio_));
    const int widest = min(width, extent(height * max_ratio_));
    const double largest = static_cast<double>(tallest) * widest;
    if (largest < min_area_ * area) return {0, 0, tallest, widest};

    for (int attempt = 0; attempt < attempts_; ++attempt) {
      const double target = area * random_.uniform(min_area_, max_area_);
      const double ratio = exp(random_.uniform(log(double{min_ratio_}), log(double{max_ratio_})));
      const int h = extent(round(sqrt(target / ratio))), w = extent(round(sqrt(target * ratio)));
      const float actual = static_cast<float>(w) / h;
      if (h <= height && w <= width && min_ratio_ <= actual && actual <= max_ratio_) {
        return {0, 0, h, w};
      }
    }
    const double shrink = sqrt(min(1.0, max_area_ * area / largest));
    return {0, 0, extent(tallest * shrink), extent(widest * shrink)};
  }

  float min_area_, max_area_, min_ratio_, max_ratio_;
  int attempts_;
  Random random_;
};

}  // namespace jax_dali
