#include "codecs/jpeg/library.h"

#include "codecs/codec.h"

namespace jax_dali::jpeg {
namespace {

// Narrows the output to a range of columns that covers the region's, and returns the first.
int crop_columns(jpeg_decompress_struct& info, Region region) {
  // The library takes the sides of a crop for those of the image. Upsampling looks one sample
  // across them, and the smoothing of an unfinished progressive image two more blocks.
  const int margin = 3 * DCTSIZE * info.max_h_samp_factor;
  JDIMENSION left = max(region.left - margin, 0);
  JDIMENSION width = min<int>(region.left + region.width + margin, info.output_width) - left;
  jpeg_crop_scanline(&info, &left, &width);
  return left;
}

void read_row(jpeg_decompress_struct& info, JDIMENSION y, uint8_t* row) {
  if (y > info.output_scanline) jpeg_skip_scanlines(&info, y - info.output_scanline);
  jpeg_read_scanlines(&info, &row, 1);
}

// JPEG stores inks inverted, so each colour is the product of its own value and black's.
void cmyk_to_rgb(uint8_t* row, int width) {
  for (int x = 0; x < width; ++x) {
    const int black = row[4 * x + 3];
    for (int c = 0; c < 3; ++c) row[3 * x + c] = (row[4 * x + c] * black + 127) / 255;
  }
}

}  // namespace

Pixels read_with_library(Session& session, Region region, Arena& arena) {
  jpeg_decompress_struct& info = session.info;
  int left = 0;
  session.run([&] {
    jpeg_start_decompress(&info);
    for (int c = 0; c < info.num_components; ++c) {
      if (!info.comp_info[c].quant_table) session.fail("a colour component has no scan");
    }
    left = crop_columns(info, region);
  });

  const bool is_cmyk = info.out_color_space == JCS_CMYK;
  const int64_t row_bytes = int64_t{info.output_width} * info.output_components;
  auto* rows = arena.allocate<uint8_t>((region.height + 1) * row_bytes);
  session.run([&] {
    for (int y = 0; y < region.height; ++y) {
      read_row(info, region.top + y, rows + y * row_bytes);
      if (is_cmyk) cmyk_to_rgb(rows + y * row_bytes, info.output_width);
    }
    // Whether a file counts as damaged must not depend on the region.
    if (info.output_scanline < info.output_height && !jpeg_input_complete(&info)) {
      read_row(info, info.output_height - 1, rows + region.height * row_bytes);
    }
  });
  return offset({rows, row_bytes}, 0, region.left - left, is_cmyk ? 3 : info.output_components);
}

}  // namespace jax_dali::jpeg
