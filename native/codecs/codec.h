// What a file format provides. Orientation, colour space and element type are applied on top.
#pragma once

#include <memory>

#include "codecs/decoder.h"

namespace jax_dali {

// An image as its file stores it. The channels are grey, grey and alpha, RGB or RGBA.
struct StoredImage {
  ImageSize size;
  DType dtype = DType::kUint8;  // Or kUint16, or kFloat32.
  int orientation = 1;          // EXIF's number.
};

class Codec {
 public:
  virtual ~Codec() = default;

  virtual StoredImage stored() const = 0;

  // The region is one of the stored image. Damage anywhere in the file is a BadSample.
  virtual Pixels read(Region region, Arena& arena) = 0;
};

std::unique_ptr<Codec> open_jpeg(Bytes file, const DecodeOptions& options);
std::unique_ptr<Codec> open_png(Bytes file);

// Opens every other format. It is a hook so that this library does not depend on Python.
inline std::unique_ptr<Codec> (*open_other_format)(Bytes file) = nullptr;

// The part of `pixels` that starts at the given row and column.
inline Pixels offset(Pixels pixels, int64_t row, int64_t column, int pixel_bytes) {
  const auto* data = static_cast<const uint8_t*>(pixels.data);
  return {data + row * pixels.row_stride + column * pixel_bytes, pixels.row_stride};
}

template <class T>
const T* row_of(Pixels pixels, int64_t row) {
  return static_cast<const T*>(offset(pixels, row, 0, 0).data);
}

}  // namespace jax_dali
