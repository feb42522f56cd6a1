// The fingerprints of partitions that have no fitting record yet, kept on disk for large projects: binding their
// scripts is most of the time that planning them takes.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "scheduler/state/record.h"

namespace drover {

class FingerprintCache {
 public:
  explicit FingerprintCache(const Path& stateFolder) : file_(stateFolder / "cache/fingerprints") {}

  std::optional<Fingerprint> find(const std::string& partition);  // which may be out of date
  void keep(const std::string& partition, const Fingerprint& fingerprint, bool isNew);
  void save() const;  // those that were kept, if it can, and if that is worth while

 private:
  void load();

  Path file_;
  std::optional<std::string> bytes_;
  std::unordered_map<std::string_view, std::string_view> stored_;
  Packer kept_;
  size_t new_ = 0;
};

}  // namespace drover
