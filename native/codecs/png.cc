#include <png.h>

#include <bit>
#include <csetjmp>
#include <cstdio>
#include <cstring>

#include "base/error.h"
#include "codecs/codec.h"
#include "codecs/orientation.h"

namespace jax_dali {
namespace {

// Owns libpng's state, feeds it from memory and turns its errors into exceptions.
class PngSession {
 public:
  explicit PngSession(Bytes file) : unread_(file) {
    png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, const char*) {});
    if (!png) throw std::bad_alloc();
    png_set_read_fn(png, this, feed);
  }
  PngSession(const PngSession&) = delete;
  ~PngSession() { png_destroy_read_struct(&png, &info, nullptr); }

  // An error jumps out of `calls`, so it must hold nothing that has a destructor.
  void run(auto&& calls) {
    if (setjmp(png_jmpbuf(png))) throw BadSample("cannot decode the PNG: ", message_);
    calls();
  }

  png_structp png = nullptr;
  png_infop info = nullptr;

 private:
  static void fail(png_structp png, const char* message) {
    auto& self = *static_cast<PngSession*>(png_get_error_ptr(png));
    snprintf(self.message_, sizeof self.message_, "%s", message);
    png_longjmp(png, 1);
  }

  static void feed(png_structp png, png_bytep out, size_t count) {
    Bytes& unread = static_cast<PngSession*>(png_get_io_ptr(png))->unread_;
    if (count > unread.size()) png_error(png, "the file is truncated");
    memcpy(out, unread.data(), count);
    unread = unread.subspan(count);
  }

  Bytes unread_;
  char message_[200];
};

class PngCodec final : public Codec {
 public:
  explicit PngCodec(Bytes file) : session_(file) {
    session_.run([&] { read_header(); });
  }

  StoredImage stored() const override { return stored_; }

  Pixels read(Region region, Arena& arena) override {
    const int pixel_bytes = stored_.size.channels * size_of(stored_.dtype);
    const int64_t row_bytes = int64_t{stored_.size.width} * pixel_bytes;
    auto* rows = arena.allocate<uint8_t>(region.height * row_bytes);
    session_.run([&] {
      const int passes = start_reading(row_bytes);
      // The rows below the region are read too, as the checksums come last.
      for (int pass = 0; pass < passes; ++pass) {
        for (int y = -region.top; y < stored_.size.height - region.top; ++y) {
          const bool wanted = y >= 0 && y < region.height;
          png_read_row(session_.png, wanted ? rows + y * row_bytes : nullptr, nullptr);
        }
      }
    });
    return offset({rows, row_bytes}, 0, region.left, pixel_bytes);
  }

 private:
  void read_header() {
    png_structp png = session_.png;
    png_infop info = session_.info = png_create_info_struct(png);
    if (!info) png_error(png, "out of memory");
    png_set_user_limits(png, kMaxPixels, kMaxPixels);
    // Text, profiles and transparent colours do not change the result, so they are not even read.
    const auto chunk = [](const char* name) { return reinterpret_cast<png_const_bytep>(name); };
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, chunk("tRNS"), 1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, chunk("eXIf"), 1);
    png_read_info(png, info);

    const bool has_palette = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
    stored_.size = {static_cast<int>(png_get_image_height(png, info)),
                    static_cast<int>(png_get_image_width(png, info)),
                    has_palette ? 3 : png_get_channels(png, info)};
    if (png_get_bit_depth(png, info) == 16) stored_.dtype = DType::kUint16;
    png_bytep exif = nullptr;
    png_uint_32 exif_size = 0;
    png_get_eXIf_1(png, info, &exif_size, &exif);
    stored_.orientation = read_exif_orientation({exif, exif_size});
  }

  // Returns the number of interlacing passes.
  int start_reading(size_t row_bytes) {
    png_structp png = session_.png;
    png_set_expand(png);
    if constexpr (std::endian::native == std::endian::little) png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, session_.info);
    if (png_get_rowbytes(png, session_.info) != row_bytes) png_error(png, "unexpected row size");
    return passes;
  }

  PngSession session_;
  StoredImage stored_;
};

}  // namespace

std::unique_ptr<Codec> open_png(Bytes file) { return std::make_unique<PngCodec>(file); }

}  // namespace jax_dali
