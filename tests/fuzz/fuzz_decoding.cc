// Usage: fuzz_decoding [count [first_seed]]
//
// Each seed makes one file and some damaged copies. The region decoder must give the library's
// pixels or decline, on every instruction set, whether or not it has seen the file before; and
// through open_image a region must be a crop of the whole, or both must fail.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "codecs/codec.h"
#include "codecs/jpeg/library.h"
#include "codecs/jpeg/region.h"
#include "codecs/jpeg/row_memory.h"
#include "samples.h"

namespace jax_dali::fuzz {
namespace {

constexpr int kMutantsPerFile = 5;
constexpr int64_t kLargestTried = 1 << 20;  // Pixels. A mutated header may claim millions.

uint32_t seed;
int accepted, declined;
Arena arena;

void require(bool condition, const char* failure) {
  if (condition) return;
  fprintf(stderr, "seed %u: %s\n", seed, failure);
  abort();
}

// Empty if `read` throws a BadSample.
template <class Read>
auto attempt(Read&& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const BadSample&) {
    return {};
  }
}

Region pick_region(ImageSize size, Random& random) {
  const auto pick = [&](int side) {
    const int first = random.one_in(4) ? 0 : random.below(side);
    return std::pair(first, random.one_in(4) ? side - first : random.between(1, side - first));
  };
  const auto [top, height] = pick(size.height);
  const auto [left, width] = pick(size.width);
  return {top, left, height, width};
}

bool is_crop(Pixels part, Pixels whole, Region region, int pixel_bytes) {
  whole = offset(whole, region.top, region.left, pixel_bytes);
  for (int y = 0; y < region.height; ++y) {
    if (memcmp(row_of<char>(part, y), row_of<char>(whole, y), region.width * pixel_bytes))
      return false;
  }
  return true;
}

void check_region_decoder(Bytes file, ImageSize size, bool is_common, Random& random) {
  jpeg::Session ours(file), theirs(file);
  const bool luma_only = random.one_in(6);
  for (jpeg::Session* session : {&ours, &theirs}) {
    session->read_header();
    if (luma_only) session->info.out_color_space = JCS_GRAYSCALE;
  }
  const auto whole =
      attempt([&] { return read_with_library(theirs, {0, 0, size.height, size.width}, arena); });
  for (const jpeg::Kernels* kernels : jpeg::supported_kernels()) {
    // Not always, so that a mutant also meets the memory of the file that it came from.
    if (kernels != jpeg::supported_kernels().front()) jpeg::forget_rows();
    for (int visit = 0; visit < 2; ++visit) {
      const Region region = pick_region(size, random);
      const std::optional<Pixels> part = read_region(ours, file, region, arena, *kernels);
      ++(part ? accepted : declined);
      require(part || !is_common, "declined a common file");
      if (!part) continue;
      require(whole.has_value(), "accepted a file that the library refuses");
      require(is_crop(*part, *whole, region, theirs.info.output_components), kernels->name);
    }
  }
}

void check_open_image(Bytes file, bool is_intact, Random& random) {
  const DecodeOptions options{
      static_cast<ColorSpace>(random.below(5)),
      random.one_in(4) ? static_cast<DType>(random.below(12)) : DType::kUint8};
  const ImageSize size = open_image(file, options)->size();
  const Region region = pick_region(size, random);
  const auto read = [&](Region region) {
    return attempt([&] { return open_image(file, options)->decode(region, arena); });
  };
  const auto part = read(region), whole = read({0, 0, size.height, size.width});
  require(whole || !is_intact, "refused an intact file");
  require(part.has_value() == whole.has_value(), "damage was found for only one region");
  require(!part || is_crop(*part, *whole, region, size.channels * size_of(options.dtype)),
          "a region differs from the whole");
}

void check(const Sample& sample, bool is_intact, Random& random) {
  arena.reset();
  const auto size = attempt([&] { return open_image(sample.file, {.upright = false})->size(); });
  require(size || !is_intact, "refused an intact header");
  if (!size || int64_t{size->height} * size->width > kLargestTried) return;
  if (sample.file[0] == 0xff) check_region_decoder(sample.file, *size, sample.is_common, random);
  check_open_image(sample.file, is_intact, random);
}

void run(uint32_t first_seed, uint32_t count) {
  for (seed = first_seed; seed < first_seed + count; ++seed) {
    Random random(seed);
    const Sample sample = random.one_in(8) ? make_png(random) : make_jpeg(random);
    check(sample, true, random);
    for (int i = 0; i < kMutantsPerFile; ++i)
      check({mutate(sample.file, random), false}, false, random);
  }
  printf("%u files, %u mutants, %zu instruction sets: %d regions equal, %d declined\n", count,
         count * kMutantsPerFile, jpeg::supported_kernels().size(), accepted, declined);
}

}  // namespace
}  // namespace jax_dali::fuzz

int main(int argc, char** argv) {
  jax_dali::fuzz::run(argc > 2 ? atoi(argv[2]) : 0, argc > 1 ? atoi(argv[1]) : 2000);
}
