// Tells whether a file may have changed, without reading it.
#pragma once

#include <fcntl.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "system/file.h"

namespace drover {

struct FileFacts {
  uint64_t stamp = 0;  // stands for size, times and inode; never 0
  uint64_t size = 0;
  int64_t changedAt = 0;  // nanoseconds since 1970; a new link or mode counts
  int64_t writtenAt = 0;
  bool isFolder = false;
  bool isRegular = false;

  // Whether any further change would give another stamp. It would not within the same tick of the clock.
  bool settled() const;
  uint64_t settledStamp() const { return settled() ? stamp : 0; }
};

// Follows links. Nothing if there is no such file; other failures throw.
std::optional<FileFacts> examineFile(const char* path, int folder = AT_FDCWD);

struct FolderEntry {
  std::string name;
  bool isRegular = false;  // known to be a plain file, without a closer look
};

// In the order of their names. None if there is no such folder; other failures throw.
std::vector<FolderEntry> listFolder(const char* path, int folder = AT_FDCWD);

// Readers, and a crash, see the old bytes or the new ones.
void replaceFile(const Path& path, std::string_view bytes);

}  // namespace drover
