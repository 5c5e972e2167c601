#include "codecs/decoder.h"

#include <string_view>
#include <utility>

#include "base/error.h"
#include "codecs/codec.h"
#include "codecs/convert.h"
#include "codecs/orientation.h"

namespace jax_dali {
namespace {

bool starts_with(Bytes file, std::string_view signature) {
  return std::string_view(reinterpret_cast<const char*>(file.data()), file.size())
      .starts_with(signature);
}

std::unique_ptr<Codec> open_codec(Bytes file, const DecodeOptions& options) {
  if (file.empty()) throw BadSample("the file is empty");
  if (starts_with(file, "\xff\xd8")) return open_jpeg(file, options);
  if (starts_with(file, "\x89PNG")) return open_png(file);
  if (!open_other_format) throw BadSample("the data is neither JPEG nor PNG");
  return open_other_format(file);
}

class ImageDecoder final : public Decoder {
 public:
  ImageDecoder(Bytes file, const DecodeOptions& options)
      : options_(options),
        codec_(open_codec(file, options)),
        stored_(codec_->stored()),
        orientation_(options.upright ? stored_.orientation : 1) {
    const auto [height, width, channels] = stored_.size;
    if (height <= 0 || width <= 0) throw BadSample("the image has no pixels");
    if (int64_t{height} * width > kMaxPixels) {
      throw BadSample("the header claims ", width, " x ", height, " pixels, and the limit is ",
                      kMaxPixels);
    }
  }

  ImageSize size() const override {
    ImageSize size = orientation_.upright_size(stored_.size);
    size.channels = channels_of(options_.color, size.channels);
    return size;
  }

  Pixels decode(Region region, Arena& arena) override {
    const Region part = orientation_.stored_region(region, stored_.size);
    const int channels = stored_.size.channels;
    Pixels pixels = codec_->read(part, arena);
    pixels = orientation_.turn_upright(pixels, part.height, part.width,
                                       channels * size_of(stored_.dtype), arena);
    return convert(pixels, {region.height, region.width, channels}, stored_.dtype, options_, arena);
  }

 private:
  DecodeOptions options_;
  std::unique_ptr<Codec> codec_;
  StoredImage stored_;
  Orientation orientation_;
};

}  // namespace

std::unique_ptr<Decoder> open_image(Bytes file, const DecodeOptions& options) {
  return std::make_unique<ImageDecoder>(file, options);
}

}  // namespace jax_dali
