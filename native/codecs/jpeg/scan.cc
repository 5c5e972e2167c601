#include "codecs/jpeg/scan.h"

#include <cstring>

namespace jax_dali::jpeg {
namespace {

// Returns the marker's code, or zero if the data ends first.
int copy_to_marker(const uint8_t*& in, const uint8_t* end, uint8_t*& out, const Kernels& kernels) {
  if (in == end) return 0;
  *out++ = *in++;
  kernels.unstuff(in, end, out);
  for (; in < end; ++in) {
    if (in[-1] != 0xff) {
      *out++ = *in;
    } else if (*in != 0) {
      --out;
      return *in++;
    }
  }
  return 0;
}

}  // namespace

std::optional<Scan> unstuff(Bytes stuffed, const Frame& frame, const Kernels& kernels,
                            Arena& arena) {
  constexpr uint8_t kFirstRestart = 0xd0, kEndOfImage = 0xd9;
  constexpr size_t kMaxBytes = size_t{1} << 28;  // Bit positions have 32 bits.
  // A block takes two bits or more. This keeps a lying header from costing memory.
  const size_t fewest_bytes = frame.mcu_count() * frame.mcu_blocks / 4;
  if (stuffed.size() > kMaxBytes || stuffed.size() < fewest_bytes) return {};

  const size_t intervals = ceil_div(frame.mcu_count(), frame.restart_interval);
  auto* starts = arena.allocate<uint32_t>(intervals + 1);
  auto* data = arena.allocate<uint8_t>(stuffed.size());
  const uint8_t *in = stuffed.data(), *const end = in + stuffed.size();
  uint8_t* out = data;
  starts[0] = 0;
  for (size_t i = 0; i < intervals; ++i) {
    const int expected = i + 1 == intervals ? kEndOfImage : kFirstRestart + i % 8;
    if (copy_to_marker(in, end, out, kernels) != expected) return {};
    starts[i + 1] = 8 * (out - data);
  }
  memset(out, 0, Arena::kSlack);
  return Scan{{data, out}, {starts, intervals + 1}};
}

}  // namespace jax_dali::jpeg
