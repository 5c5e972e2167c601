#include "codecs/pillow.h"

#include <cstring>

#include "base/error.h"
#include "codecs/codec.h"
#include "codecs/jpeg/row_memory.h"

namespace jax_dali {
namespace {

namespace nb = nanobind;

// Runs on worker threads, so it takes the GIL and lets no Python object or exception escape it.
void with_python(auto&& calls) {
  nb::gil_scoped_acquire gil;
  try {
    calls();
  } catch (const nb::python_error& error) {
    throw BadSample(nb::str(error.value()).c_str());
  }
}

class PillowCodec final : public Codec {
 public:
  explicit PillowCodec(Bytes file) {
    with_python([&] {
      nb::object image = nb::module_::import_("jax_dali._pillow")
                             .attr("StoredImage")(nb::bytes(file.data(), file.size()));
      const auto number = [&](const char* name) { return nb::cast<int>(image.attr(name)); };
      const int depth = number("bytes_per_value");
      stored_ = {{number("height"), number("width"), number("channels")},
                 depth == 1   ? DType::kUint8
                 : depth == 2 ? DType::kUint16
                              : DType::kFloat32,
                 number("orientation")};
      image_ = std::move(image);
    });
  }

  ~PillowCodec() override {
    nb::gil_scoped_acquire gil;
    image_.reset();
  }

  StoredImage stored() const override { return stored_; }

  Pixels read(Region region, Arena& arena) override {
    const int64_t row_bytes =
        int64_t{region.width} * stored_.size.channels * size_of(stored_.dtype);
    const size_t size = region.height * row_bytes;
    uint8_t* pixels = nullptr;
    with_python([&] {
      const nb::bytes bytes(
          image_.attr("read")(region.top, region.left, region.height, region.width));
      if (bytes.size() != size) throw BadSample("the pixels do not match the header");
      pixels = arena.allocate<uint8_t>(size);
      memcpy(pixels, bytes.data(), size);
    });
    return {pixels, row_bytes};
  }

 private:
  nb::object image_;
  StoredImage stored_;
};

}  // namespace

void bind_pillow(nb::module_& module) {
  module.def("forget_jpeg_rows", jpeg::forget_rows,
             "Forgets where the rows of JPEG files start, so that the next epoch is as slow as the "
             "first. Returns the number of files forgotten.");
  open_other_format = [](Bytes file) -> std::unique_ptr<Codec> {
    return std::make_unique<PillowCodec>(file);
  };
}

}  // namespace jax_dali
