#include "samples.h"

#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include <jpeglib.h>

namespace jax_dali::fuzz {
namespace {

int pick_side(Random& random) { return random.between(1, random.one_in(8) ? 200 : 48); }

// Bands that are flat, graded, noisy or harsh, so that blocks range from empty to full.
File make_pixels(int height, int row_bytes, Random& random) {
  File pixels;
  for (int y = 0, noise = 1, slope = 0; y < height; ++y) {
    if (y == 0 || random.one_in(16)) noise = 1 << random.below(10), slope = random.below(3);
    for (int x = 0; x < row_bytes; ++x) {
      const int value = slope * (x + y) + random.below(noise);
      pixels.push_back(noise > 256 ? value % 2 * 255 : value);
    }
  }
  return pixels;
}

// Gives the same symbols other lengths, leaving part of the code space unused.
void scramble_code(JHUFF_TBL& table, Random& random) {
  int count = 0;
  for (UINT8& of_length : table.bits) count += std::exchange(of_length, 0);
  for (int i = 1; i < count; ++i) std::swap(table.huffval[i], table.huffval[random.below(i + 1)]);
  for (int free = (1 << 16) - 1, length = 1; count > 0; --count) {
    while (length < 16 && (free - (1 << (16 - length)) < count || random.one_in(4))) ++length;
    free -= 1 << (16 - length);
    ++table.bits[length];
  }
}

// Returns whether the result is a common kind of JPEG.
bool choose_settings(jpeg_compress_struct& info, Random& random) {
  jpeg_set_quality(&info, random.one_in(4) ? 100 : random.between(1, 100), TRUE);
  info.optimize_coding = random.one_in(2);
  info.comp_info[0].h_samp_factor = random.between(1, 2);
  info.comp_info[0].v_samp_factor = random.between(1, 2);
  if (random.one_in(3)) info.restart_interval = random.between(1, random.one_in(2) ? 8 : 300);
  for (int c = 0; c < info.num_components && random.one_in(6); ++c) {
    info.comp_info[c].ac_tbl_no = random.below(2), info.comp_info[c].dc_tbl_no = random.below(2);
  }
  switch (random.below(16)) {
    case 0:
      jpeg_simple_progression(&info);
      return false;
    case 1:
      info.comp_info[0].h_samp_factor = random.between(3, 4), info.comp_info[0].v_samp_factor = 1;
      return false;
    case 2:
    case 3:
      info.optimize_coding = FALSE;
      scramble_code(*info.dc_huff_tbl_ptrs[random.below(2)], random);
      scramble_code(*info.ac_huff_tbl_ptrs[random.below(2)], random);
      return false;
    default:
      return info.num_components == 1 || (info.num_components == 3 && info.image_width > 4);
  }
}

void write_orientation(jpeg_compress_struct& info, uint8_t orientation) {
  uint8_t exif[] = "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0";
  exif[25] = orientation;
  jpeg_write_marker(&info, JPEG_APP0 + 1, exif, sizeof exif);
}

// Without this, libpng would refuse nearly every mutant at its first checksum.
void repair_png_checksums(File& file) {
  for (size_t at = 8; at + 12 <= file.size();) {
    const size_t length = png_get_uint_32(&file[at]);
    if (length > file.size() - at - 12) return;
    png_save_uint_32(&file[at + 8 + length], crc32(0, &file[at + 4], length + 4));
    at += length + 12;
  }
}

}  // namespace

Sample make_jpeg(Random& random) {
  jpeg_compress_struct info;
  jpeg_error_mgr errors;
  info.err = jpeg_std_error(&errors);
  jpeg_create_compress(&info);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&info, &bytes, &size);
  info.image_height = pick_side(random);
  info.image_width = pick_side(random);
  const int channels = info.input_components = random.one_in(6) ? 1 : random.one_in(20) ? 4 : 3;
  info.in_color_space = channels == 1 ? JCS_GRAYSCALE : channels == 3 ? JCS_RGB : JCS_CMYK;
  jpeg_set_defaults(&info);
  const bool is_common = choose_settings(info, random);

  jpeg_start_compress(&info, TRUE);
  if (random.one_in(3)) write_orientation(info, random.between(1, 8));
  File pixels = make_pixels(info.image_height, info.image_width * channels, random);
  while (info.next_scanline < info.image_height) {
    uint8_t* row = &pixels[info.next_scanline * info.image_width * channels];
    jpeg_write_scanlines(&info, &row, 1);
  }
  jpeg_finish_compress(&info);
  jpeg_destroy_compress(&info);
  Sample sample{{bytes, bytes + size}, is_common};
  free(bytes);
  return sample;
}

Sample make_png(Random& random) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.height = pick_side(random);
  image.width = pick_side(random);
  image.format = random.below(16);  // Alpha, colour, 16 bits and a palette, in any combination.
  image.colormap_entries = 256;
  const File pixels = make_pixels(image.height, 8 * image.width, random);
  const File palette = make_pixels(256, 8, random);
  File file(PNG_IMAGE_PNG_SIZE_MAX(image));
  png_alloc_size_t size = file.size();
  png_image_write_to_memory(&image, file.data(), &size, 0, pixels.data(), 0, palette.data());
  file.resize(size);
  return {file, false};
}

File mutate(File file, Random& random) {
  do {
    // Headers are small, and deserve more than their share.
    const int at =
        random.below(random.one_in(3) ? std::min<size_t>(file.size(), 700) : file.size());
    const auto here = file.begin() + at;
    const int count = std::min<int>(1 << random.below(8), file.size() - at - 1);
    switch (random.below(8)) {
      case 0:
        file.resize(at + 1);
        break;
      case 1:
        file.erase(here, here + count);
        break;
      case 2:
        file.insert(here, count, random.below(256));
        break;
      case 3:  // Markers, or a run of one bits.
        for (int i = 0, code = random.one_in(2) ? 0 : random.between(0xd0, 0xda);
             i < std::min(count, 6); ++i) {
          here[i] = i % 2 ? code : 0xff;
        }
        break;
      case 4:
        *here = random.below(256);
        break;
      default:
        *here ^= 1 << random.below(8);
    }
  } while (random.one_in(3));
  if (file[0] == 0x89) repair_png_checksums(file);
  return {file.begin(), file.end()};  // With no spare capacity to hide an overrun.
}

}  // namespace jax_dali::fuzz
