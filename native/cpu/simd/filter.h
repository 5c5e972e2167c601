// Weighted sums, across rows and along them.
#pragma once

#include "cpu/simd/vector.h"

namespace jax_dali {
namespace {

// Adds `kTaps` taps of the table's first output to one run, or starts its sums with them.
template <class In, int kTaps, bool kStarts>
void add_taps(const Rows& from, int plane, const TapTable& table, int first, float* out,
              int length) {
  const In* in[kTaps];
  float weights[kTaps];
  for (int tap = 0; tap < kTaps; ++tap) {
    in[tap] = from.run<In>(table.input(0, first + tap), plane);
    weights[tap] = table.weight(0, first + tap);
  }
  const auto sum_at = [&](int64_t i, auto read) ALWAYS_INLINE {
    auto sum = weights[0] * read(in[0] + i);
    if constexpr (!kStarts) sum = read(out + i) + sum;
    UNROLL for (int tap = 1; tap < kTaps; ++tap) sum += weights[tap] * read(in[tap] + i);
    return sum;
  };
  if (length < kLanes) {
    for (int i = 0; i < length; ++i) out[i] = sum_at(i, [](auto* at) { return to_float(*at); });
    return;
  }
  const auto vector = [](const auto* at) ALWAYS_INLINE { return load_floats(at); };
  // The last vector overlaps its neighbour, so it reads the sums before they change.
  const int last = length - kLanes;
  const Floats end = sum_at(last, vector);
  for (int64_t i = 0; i < last; i += kLanes) store(out + i, sum_at(i, vector));
  store(out + last, end);
}

template <class In>
void filter_runs(const Rows& from, const TapTable& table, const Rows& to) {
  constexpr int kAtOnce = std::is_same_v<In, uint8_t> || std::is_same_v<In, float> ? 6 : 1;
  const int odd = (table.taps - 1) % kAtOnce + 1;
  for (int row = 0; row < to.count; ++row) {
    const TapTable entry = table.from(row);
    for (int plane = 0; plane < to.planes; ++plane) {
      float* out = to.run<float>(row, plane);
      with_constant<kAtOnce>(odd, [&]<int kTaps>(Constant<kTaps>) ALWAYS_INLINE {
        add_taps<In, kTaps, true>(from, plane, entry, 0, out, to.run_length());
      });
      for (int tap = odd; tap < table.taps; tap += kAtOnce) {
        add_taps<In, kAtOnce, false>(from, plane, entry, tap, out, to.run_length());
      }
    }
  }
}

void filter_rows(const Rows& from, const TapTable& table, const Rows& to) {
  with_type(from.dtype, [&]<class In>(In) { filter_runs<In>(from, table, to); });
}

// Channels share their weights, and their sums hide each other's latency.
template <int kChannels, class Count>
void filter_channels(const Columns from, int origin, const TapTable table, Count taps, int width,
                     const Columns to, int first) {
  const Floats* in[kChannels];
  Floats* out[kChannels];
  for (int c = 0; c < kChannels; ++c) {
    in[c] = reinterpret_cast<const Floats*>(from.data) + from.channel_offset(first + c);
    out[c] = reinterpret_cast<Floats*>(to.data) + to.channel_offset(first + c);
  }
  for (int64_t x = 0; x < width; ++x) {
    const auto term = [&](int tap, int c) ALWAYS_INLINE {
      return table.weight(x, tap) *
             in[c][(int64_t{table.input(x, tap)} - origin) * from.run_channels];
    };
    Floats sums[kChannels];
    UNROLL for (int c = 0; c < kChannels; ++c) sums[c] = term(0, c);
    for (int tap = 1; tap < taps; ++tap) {
      UNROLL for (int c = 0; c < kChannels; ++c) sums[c] += term(tap, c);
    }
    UNROLL for (int c = 0; c < kChannels; ++c) out[c][x * to.run_channels] = sums[c];
  }
}

void filter_columns(const Columns& from, int origin, const TapTable& table, int width,
                    const Columns& to) {
  constexpr int kAtOnce = 4, kUnrolledTaps = 5;
  for (int c = 0, channels = from.planes * from.run_channels; c < channels; c += kAtOnce) {
    with_constant<kAtOnce>(min(channels - c, kAtOnce), [&]<int kChannels>(Constant<kChannels>) {
      const auto filter = [&](auto taps) {
        filter_channels<kChannels>(from, origin, table, taps, width, to, c);
      };
      table.taps > kUnrolledTaps ? filter(table.taps)
                                 : with_constant<kUnrolledTaps>(table.taps, filter);
    });
  }
}

}  // namespace
}  // namespace jax_dali
