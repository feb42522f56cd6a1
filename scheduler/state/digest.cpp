#include "scheduler/state/digest.h"

#include <fmt/format.h>
#include <openssl/sha.h>
#include <sys/random.h>
#include <xxhash.h>

#include <array>
#include <memory>

namespace drover {
namespace {

constexpr uint64_t kBlockBytes = 64 * 1024;

Digest digestOf(XXH128_hash_t hash) { return {{hash.low64}, {hash.high64}}; }

}  // namespace

Digest checksum(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> sum{};
  ::SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), sum.data());
  return unpack<Digest>({reinterpret_cast<const char*>(sum.data()), sum.size()});
}

Digest hashBytes(std::string_view bytes) { return digestOf(XXH3_128bits(bytes.data(), bytes.size())); }

Digest hashStretch(const File& file, uint64_t offset, uint64_t length) {
  const auto block = std::make_unique_for_overwrite<char[]>(kBlockBytes);
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_128bits_reset(state.get());
  for (uint64_t done = 0; done < length; done += kBlockBytes) {
    const size_t count = file.readAt(offset + done, block.get(), std::min(kBlockBytes, length - done));
    XXH3_128bits_update(state.get(), block.get(), count);
    if (count < kBlockBytes) break;
  }
  return digestOf(XXH3_128bits_digest(state.get()));
}

std::string randomName() {
  uint64_t bits = 0;
  if (::getrandom(&bits, sizeof bits, 0) != sizeof bits) throw systemError("cannot get random bytes");
  return fmt::format("{:016x}", bits);
}

}  // namespace drover
