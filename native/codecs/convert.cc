#include "codecs/convert.h"

#include <concepts>
#include <limits>

#include "codecs/codec.h"

namespace jax_dali {
namespace {

// The value of full intensity.
template <class T>
constexpr double kWhite = 1;
template <std::integral T>
constexpr double kWhite<T> = static_cast<double>(std::numeric_limits<T>::max());

// Calls `visit` with a value of the C++ type of a StoredImage's elements.
void with_stored_type(DType dtype, auto&& visit) {
  if (dtype == DType::kUint8) return visit(uint8_t{});
  if (dtype == DType::kUint16) return visit(uint16_t{});
  visit(float{});
}

template <class Out, class In>
Out rescale(auto value, float offset = 0) {
  if constexpr (std::is_same_v<In, Out> && std::is_same_v<decltype(value), In>) {
    return value;
  } else {
    return from_float<Out>(value * static_cast<float>(kWhite<Out> / kWhite<In>) + offset);
  }
}

float luma_of(float red, float green, float blue) {
  return 0.299f * red + 0.587f * green + 0.114f * blue;
}

// ITU-R BT.601 with its studio range: at 8 bits, luma spans 16 to 235 and chroma centres on 128.
template <class Out, class In>
void write_ycbcr(float red, float green, float blue, Out* out) {
  constexpr float kRange = kWhite<Out> + std::integral<Out>;
  const float luma = luma_of(red, green, blue);
  out[0] = rescale<Out, In>(luma * (219.f / 255), kRange / 16);
  out[1] = rescale<Out, In>((blue - luma) * (224.f / 255 / 1.772f), kRange / 2);
  out[2] = rescale<Out, In>((red - luma) * (224.f / 255 / 1.402f), kRange / 2);
}

// Alpha is dropped, not blended, except by kAnyData, which keeps it.
template <class In, class Out>
void convert_row(const In* __restrict in, int width, int channels, ColorSpace color,
                 Out* __restrict out) {
  const int green = channels >= 3 ? 1 : 0, blue = 2 * green;
  const auto each_pixel = [&](int out_channels, auto&& write) {
    for (int64_t x = 0; x < width; ++x) write(in + x * channels, out + x * out_channels);
  };
  const auto pick = [&](int first, int last) {
    each_pixel(3, [&](const In* from, Out* to) {
      to[0] = rescale<Out, In>(from[first]);
      to[1] = rescale<Out, In>(from[green]);
      to[2] = rescale<Out, In>(from[last]);
    });
  };
  switch (color) {
    case ColorSpace::kRgb:
      return pick(0, blue);
    case ColorSpace::kBgr:
      return pick(blue, 0);
    case ColorSpace::kGray:
      return each_pixel(1, [&](const In* from, Out* to) {
        *to =
            green ? rescale<Out, In>(luma_of(from[0], from[1], from[2])) : rescale<Out, In>(*from);
      });
    case ColorSpace::kYCbCr:
      return each_pixel(3, [&](const In* from, Out* to) {
        write_ycbcr<Out, In>(from[0], from[green], from[blue], to);
      });
    case ColorSpace::kAnyData:
      for (int i = 0; i < width * channels; ++i) out[i] = rescale<Out, In>(in[i]);
  }
}

}  // namespace

int channels_of(ColorSpace color, int stored_channels) {
  return color == ColorSpace::kAnyData ? stored_channels : color == ColorSpace::kGray ? 1 : 3;
}

Pixels convert(Pixels pixels, ImageSize size, DType dtype, const DecodeOptions& options,
               Arena& arena) {
  const int channels = channels_of(options.color, size.channels);
  const bool same_colors = channels == size.channels && options.color != ColorSpace::kBgr &&
                           options.color != ColorSpace::kYCbCr;
  if (same_colors && dtype == options.dtype) return pixels;

  const ColorSpace color = same_colors ? ColorSpace::kAnyData : options.color;
  const int64_t row_bytes = int64_t{size.width} * channels * size_of(options.dtype);
  auto* result = arena.allocate<uint8_t>(size.height * row_bytes);
  with_stored_type(dtype, [&]<class In>(In) {
    with_type(options.dtype, [&]<class Out>(Out) {
      for (int y = 0; y < size.height; ++y) {
        convert_row(row_of<In>(pixels, y), size.width, size.channels, color,
                    reinterpret_cast<Out*>(result + y * row_bytes));
      }
    });
  });
  return {result, row_bytes};
}

}  // namespace jax_dali
