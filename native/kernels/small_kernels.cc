#include "base/error.h"
#include "data/shuffle.h"
#include "image/random_window.h"
#include "kernels/kernels.h"
#include "runtime/status.h"

namespace jax_dali {

void random_window(Sample& sample) {
  const int32_t* image = sample.input(0).as<int32_t>();
  Fields fields(sample.input(1).as<float>(), sample.input(1).size());
  const Box box = RandomWindow(fields).draw(image[0], image[1]);
  int32_t *anchor = sample.output(0).as<int32_t>(), *size = sample.output(1).as<int32_t>();
  anchor[0] = box.top, anchor[1] = box.left;
  size[0] = box.height, size[1] = box.width;
}

void shuffle(Sample& sample) {
  struct Config {
    uint32_t length, seed_high, seed_low;
  };
  const auto [length, seed_high, seed_low] = sample.config<Config>();
  const uint32_t epoch = *sample.input(0).as<uint32_t>(), position = *sample.input(1).as<int32_t>();
  if (position >= length) throw BadSample("there is no record ", position);
  const uint64_t key = mix((uint64_t{seed_high} << 32 | seed_low) ^ mix(epoch));
  *sample.output(0).as<int32_t>() = shuffled(position, length, key);
}

void read_record(Sample& sample) {
  const auto record = sample.read(*sample.input(0).as<int32_t>());
  const Array output = sample.output(0);
  if (std::ssize(record) != output.bytes()) {
    throw BadSample("it has ", record.size(), " bytes instead of ", output.bytes());
  }
  std::copy(record.begin(), record.end(), output.as<uint8_t>());
}

void check_status(Sample& sample) {
  if (const int32_t status = *sample.input(0).as<int32_t>()) throw BadSample(message_of(status));
  *sample.output(0).as<bool>() = true;
}

}  // namespace jax_dali
