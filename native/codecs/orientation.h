// The eight ways in which a camera may store a picture.
#pragma once

#include "codecs/decoder.h"

namespace jax_dali {

// Takes EXIF data from its byte-order mark on. Returns 1 if it states no orientation or is
// malformed: bad metadata does not spoil a picture.
int read_exif_orientation(Bytes exif);

class Orientation {
 public:
  // Numbers outside 1 to 8 mean upright.
  explicit Orientation(int exif_number);

  ImageSize upright_size(ImageSize stored) const;

  // Where a region of the upright image lies in the stored one.
  Region stored_region(Region upright, ImageSize stored) const;

  // `height` and `width` are those of `stored`.
  Pixels turn_upright(Pixels stored, int height, int width, int pixel_bytes, Arena& arena) const;

 private:
  // The stored image is flipped first, then transposed.
  bool flip_rows_, flip_columns_, transpose_;
};

}  // namespace jax_dali
