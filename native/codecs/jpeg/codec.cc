#include "codecs/codec.h"

#include "codecs/jpeg/library.h"
#include "codecs/jpeg/region.h"
#include "codecs/jpeg/session.h"

namespace jax_dali {
namespace {

// The library decodes a smaller scan in the time that the region decoder takes to build its tables.
constexpr size_t kSmallScanBytes = 1024;

class JpegCodec final : public Codec {
 public:
  JpegCodec(Bytes file, const DecodeOptions& options) : file_(file), session_(file) {
    session_.read_header();
    jpeg_decompress_struct& info = session_.info;
    if (info.out_color_space == JCS_UNKNOWN) {
      throw BadSample("a JPEG must have 1, 3 or 4 components, and this has ", info.num_components);
    }
    if (options.color == ColorSpace::kGray && info.jpeg_color_space == JCS_YCbCr) {
      info.out_color_space = JCS_GRAYSCALE;
    }
    if (options.fast_idct) info.dct_method = JDCT_IFAST;
  }

  StoredImage stored() const override {
    const jpeg_decompress_struct& info = session_.info;
    return {.size = {static_cast<int>(info.image_height), static_cast<int>(info.image_width),
                     info.out_color_space == JCS_GRAYSCALE ? 1 : 3},
            .orientation = session_.orientation()};
  }

  Pixels read(Region region, Arena& arena) override {
    if (session_.unread().size() >= kSmallScanBytes) {
      if (const auto pixels = jpeg::read_region(session_, file_, region, arena)) return *pixels;
    }
    return jpeg::read_with_library(session_, region, arena);
  }

 private:
  Bytes file_;
  jpeg::Session session_;
};

}  // namespace

std::unique_ptr<Codec> open_jpeg(Bytes file, const DecodeOptions& options) {
  return std::make_unique<JpegCodec>(file, options);
}

}  // namespace jax_dali
