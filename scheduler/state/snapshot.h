// The content of a file, a folder or a glob's matches, with each file's stamp so that it need not be read again.
#pragma once

#include <fcntl.h>

#include <string>
#include <vector>

#include "scheduler/state/digest.h"

namespace drover {

struct Snapshot {
  std::string entries;  // packed; empty if nothing is there
  Digest hash;          // of the files' names and bytes
  uint64_t files = 0;
  uint64_t bytes = 0;
  int64_t changedAt = 0;  // the latest change of a file, in milliseconds
  Bits64 writes;          // differs once any file was written to, even with the same bytes

  bool exists() const { return !entries.empty(); }
  std::vector<std::string> fileNames() const;  // from the base; one empty name if that is itself the file
};

void members(Snapshot& s, auto& visit) { visit(s.entries, s.hash, s.files, s.bytes, s.changedAt, s.writes); }

enum class Sight : uint8_t {
  Data,     // without the names that start with . or _, as loaders see it
  Code,     // with those that start with _
  Private,  // data that nobody else can write to yet, so that the newest stamps hold too
};

bool isHidden(std::string_view name, Sight sight);

// Whether no stamp differs. `path` starts at the descriptor `folder`, here and below.
bool isCurrent(const Snapshot& snapshot, const std::string& path, int folder = AT_FDCWD);

// Reads only the files whose stamps are not those in `previous`.
Snapshot takeSnapshot(const std::string& path, const Snapshot& previous, Sight sight, int folder = AT_FDCWD);
Snapshot takeSnapshot(const Path& base, const std::vector<Path>& matches, const Snapshot& previous, Sight sight);

}  // namespace drover
