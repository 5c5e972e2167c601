// Image decoding, whatever the format. Every fault in the data is a BadSample.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "base/arena.h"
#include "base/dtype.h"

namespace jax_dali {

using Bytes = std::span<const uint8_t>;

// A header that claims more pixels is refused before anything is allocated.
inline constexpr int64_t kMaxPixels = int64_t{1} << 28;

// The numbers are those of `jax_dali.types.DALIImageType`.
enum class ColorSpace : int32_t { kRgb = 0, kBgr = 1, kGray = 2, kYCbCr = 3, kAnyData = 4 };

struct DecodeOptions {
  ColorSpace color = ColorSpace::kRgb;
  DType dtype = DType::kUint8;  // Values are scaled to this type's range; floats to [0, 1].
  bool upright = true;          // Apply the EXIF orientation.
  bool fast_idct = false;
};

// Sizes and regions are those of the result: after orientation and colour conversion.
struct ImageSize {
  int height, width, channels;
};

struct Region {
  int top, left, height, width;
};

// Interleaved channels. Rows are `row_stride` bytes apart, and end in an Arena's slack.
struct Pixels {
  const void* data;
  int64_t row_stride;
};

class Decoder {
 public:
  virtual ~Decoder() = default;

  virtual ImageSize size() const = 0;

  // Equals that part of the whole image, bit for bit. The region lies inside the image and is not
  // empty. Call it at most once.
  virtual Pixels decode(Region region, Arena& arena) = 0;
};

// Reads the header. The format comes from the content. `file` must outlive the decoder.
std::unique_ptr<Decoder> open_image(Bytes file, const DecodeOptions& options);

}  // namespace jax_dali
