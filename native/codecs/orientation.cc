#include "codecs/orientation.h"

#include <cstring>
#include <utility>

#include "codecs/codec.h"

namespace jax_dali {
namespace {

// Copies pixels that lie `down` and `right` bytes apart into a dense image. A constant
// `pixel_bytes` turns the copy into plain moves.
void gather(const uint8_t* from, int64_t down, int64_t right, int height, int width,
            auto pixel_bytes, uint8_t* to) {
  // A transposition reads one cache line per column; a strip's lines stay in the first cache.
  constexpr int kStrip = 128;
  for (int left = 0; left < width; left += kStrip) {
    const int end = min(left + kStrip, width);
    for (int64_t y = 0; y < height; ++y) {
      for (int64_t x = left; x < end; ++x) {
        memcpy(to + (y * width + x) * pixel_bytes, from + y * down + x * right, pixel_bytes);
      }
    }
  }
}

}  // namespace

int read_exif_orientation(Bytes exif) {
  constexpr uint32_t kOrientationTag = 0x112, kLongType = 4, kEntryBytes = 12;
  const auto number = [&](uint64_t at, int bytes) {
    uint32_t value = 0;
    if (at + bytes > exif.size()) return value;
    for (int i = 0; i < bytes; ++i) {
      value = value << 8 | exif[exif[0] == 'I' ? at + bytes - 1 - i : at + i];
    }
    return value;
  };
  if (number(2, 2) != 42) return 1;
  const uint64_t directory = number(4, 4);
  for (uint32_t i = 0, count = number(directory, 2); i < count; ++i) {
    const uint64_t entry = directory + 2 + i * kEntryBytes;
    if (number(entry, 2) != kOrientationTag) continue;
    const uint32_t value = number(entry + 8, number(entry + 2, 2) == kLongType ? 4 : 2);
    return value >= 1 && value <= 8 ? value : 1;
  }
  return 1;
}

Orientation::Orientation(int n)
    : flip_rows_(n == 3 || n == 4 || n == 6 || n == 7),
      flip_columns_(n == 2 || n == 3 || n == 7 || n == 8),
      transpose_(n >= 5 && n <= 8) {}

ImageSize Orientation::upright_size(ImageSize stored) const {
  if (transpose_) std::swap(stored.height, stored.width);
  return stored;
}

Region Orientation::stored_region(Region region, ImageSize stored) const {
  if (transpose_) region = {region.left, region.top, region.width, region.height};
  if (flip_rows_) region.top = stored.height - region.top - region.height;
  if (flip_columns_) region.left = stored.width - region.left - region.width;
  return region;
}

Pixels Orientation::turn_upright(Pixels stored, int height, int width, int pixel_bytes,
                                 Arena& arena) const {
  if (!flip_rows_ && !flip_columns_ && !transpose_) return stored;
  const auto* corner = row_of<uint8_t>(
      offset(stored, 0, flip_columns_ ? width - 1 : 0, pixel_bytes), flip_rows_ ? height - 1 : 0);
  int64_t down = flip_rows_ ? -stored.row_stride : stored.row_stride;
  int64_t right = flip_columns_ ? -pixel_bytes : pixel_bytes;
  if (transpose_) {
    std::swap(down, right);
    std::swap(height, width);
  }
  const int64_t row_bytes = int64_t{width} * pixel_bytes;
  auto* upright = arena.allocate<uint8_t>(height * row_bytes);
  if (pixel_bytes == 3) {
    gather(corner, down, right, height, width, std::integral_constant<int, 3>{}, upright);
  } else {
    gather(corner, down, right, height, width, pixel_bytes, upright);
  }
  return {upright, row_bytes};
}

}  // namespace jax_dali
