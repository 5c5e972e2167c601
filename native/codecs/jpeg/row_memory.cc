#include "codecs/jpeg/row_memory.h"

#include <charconv>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <random>
#include <unordered_map>
#include <vector>

#include "base/error.h"

namespace jax_dali::jpeg {
namespace {

constexpr size_t kOverheadPerFile = 96;  // The map's node and bucket, and two allocations.
constexpr size_t kShards = 64;

size_t budget_bytes() {
  static const size_t mebibytes = [] {
    const char* text = getenv("JAX_DALI_JPEG_ROWS_MIB");
    uint32_t value = 768;  // ImageNet's 1.28 million files take about 550.
    if (!text) return value;
    const auto [end, error] = std::from_chars(text, text + strlen(text), value);
    if (error == std::errc() && *end == 0) return value;
    throw std::invalid_argument(
        concat("JAX_DALI_JPEG_ROWS_MIB must be a whole number of MiB, not '", text, "'"));
  }();
  return mebibytes << 20;
}

// Holds the entries of any picture whose scan is under 32 MiB.
struct PackedEntry {
  uint64_t bit : 28;
  int64_t y : 12, cb : 12, cr : 12;

  Entry unpack() const {
    return {static_cast<uint32_t>(bit),
            {static_cast<int16_t>(y), static_cast<int16_t>(cb), static_cast<int16_t>(cr)}};
  }
};

struct FirstWord {
  size_t operator()(ScanKey key) const noexcept { return key[0]; }
};

struct Shard {
  std::mutex mutex;
  std::unordered_map<ScanKey, std::vector<PackedEntry>, FirstWord> files;
  size_t bytes = 0;
};

std::span<Shard> shards() {
  static auto* shards = new Shard[kShards];  // Never freed: that would only delay the exit.
  return {shards, kShards};
}

Shard& shard_of(ScanKey key) { return shards()[key[1] % kShards]; }

// Four chains of wide multiplications. Their constants are drawn anew in each process, so two
// files cannot be prepared to collide.
class Hasher {
 public:
  void add(std::span<const std::byte> bytes) {
    uint64_t words[kWords] = {bytes.size()};
    absorb(words);
    for (; bytes.size() > sizeof words; bytes = bytes.subspan(sizeof words)) {
      memcpy(words, bytes.data(), sizeof words);
      absorb(words);
    }
    memcpy(words, bytes.data(), bytes.size());
    absorb(words);
  }

  ScanKey key() const {
    ScanKey key{};
    for (int i = 0; i < kWords; i += 2) {
      for (int half = 0; half < 2; ++half) {
        key[half] += mix(chains_[i / 2] ^ secrets_[i + half], secrets_[i + 1 - half]);
      }
    }
    return key;
  }

 private:
  static constexpr int kWords = 8;
  using Secrets = std::array<uint64_t, kWords>;

  static const Secrets& secrets() {
    static const Secrets secrets = [] {
      std::random_device device;
      Secrets drawn;
      for (uint64_t& secret : drawn) secret = uint64_t{device()} << 32 | device();
      return drawn;
    }();
    return secrets;
  }

  static uint64_t mix(uint64_t a, uint64_t b) {
    const __uint128_t product = __uint128_t{a} * b;
    return product ^ product >> 64;
  }

  void absorb(const uint64_t* words) {
    for (int i = 0; i < kWords; i += 2) {
      chains_[i / 2] = mix(words[i] ^ secrets_[i], words[i + 1] ^ secrets_[i + 1] ^ chains_[i / 2]);
    }
  }

  const Secrets secrets_ = secrets();
  uint64_t chains_[kWords / 2] = {};
};

}  // namespace

ScanKey key_of(Bytes header, const Scan& scan) {
  Hasher hasher;
  hasher.add(std::as_bytes(header));
  hasher.add(std::as_bytes(scan.interval_starts));
  hasher.add(std::as_bytes(scan.data));
  return hasher.key();
}

const Entry* recall_rows(ScanKey key, const Frame& frame, Arena& arena) {
  Shard& shard = shard_of(key);
  const std::lock_guard lock(shard.mutex);
  const auto found = shard.files.find(key);
  if (found == shard.files.end()) return nullptr;
  auto* entries = arena.allocate<Entry>(frame.mcus_down);
  for (int row = 0; row < frame.mcus_down; ++row) entries[row] = found->second.at(row).unpack();
  return entries;
}

void remember_rows(ScanKey key, const Frame& frame, const Entry* entries) {
  std::vector<PackedEntry> rows(frame.mcus_down);
  for (int row = 0; row < frame.mcus_down; ++row) {
    const Entry& entry = entries[row * frame.mcus_across];
    rows[row] = {entry.bit, entry.dc[0], entry.dc[1], entry.dc[2]};
    if (rows[row].unpack() != entry) return;
  }
  const size_t bytes = kOverheadPerFile + rows.size() * sizeof(PackedEntry);
  Shard& shard = shard_of(key);
  const std::lock_guard lock(shard.mutex);
  if (shard.bytes + bytes > budget_bytes() / kShards) return;
  if (shard.files.try_emplace(key, std::move(rows)).second) shard.bytes += bytes;
}

size_t forget_rows() {
  size_t count = 0;
  for (Shard& shard : shards()) {
    const std::lock_guard lock(shard.mutex);
    count += shard.files.size();
    shard.files.clear();
    shard.bytes = 0;
  }
  return count;
}

}  // namespace jax_dali::jpeg
