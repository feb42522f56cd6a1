#include "scheduler/planning/fingerprint_cache.h"

#include "system/file_stamp.h"

namespace drover {
namespace {

constexpr std::string_view kFormat = "drover fingerprints 1";
constexpr size_t kWorthCaching = 100;

}  // namespace

void FingerprintCache::load() {
  bytes_.emplace();
  try {
    *bytes_ = readFile(file_);
    Unpacker unpacker(*bytes_);
    std::string_view format, partition;
    unpacker(format);
    while (format == kFormat && !unpacker.done()) {
      unpacker(partition);
      unpacker(stored_[partition]);
    }
  } catch (const Error&) {
    stored_.clear();  // the scripts themselves are there to be bound
  }
}

std::optional<Fingerprint> FingerprintCache::find(const std::string& partition) {
  if (!bytes_) load();
  const auto found = stored_.find(partition);
  return found == stored_.end() ? std::nullopt : std::optional(unpack<Fingerprint>(found->second));
}

void FingerprintCache::keep(const std::string& partition, const Fingerprint& fingerprint, bool isNew) {
  kept_(partition, pack(fingerprint));
  new_ += isNew ? 1 : 0;
}

void FingerprintCache::save() const {
  if (new_ < kWorthCaching) return;
  try {
    std::filesystem::create_directories(file_.parent_path());
    replaceFile(file_, pack(kFormat) + kept_.bytes);
  } catch (const std::exception&) {
    return;  // a project on a read-only or full disk is only slower to plan
  }
}

}  // namespace drover
