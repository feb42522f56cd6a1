// The warehouse's folders: whose they are, and how they are moved and made durable.
#pragma once

#include <string>
#include <vector>

#include "scheduler/state/lock.h"
#include "scheduler/state/record.h"

namespace drover {

// A marker is an empty hidden file whose name tells one publication of a folder from all others.
void writeMarker(const Path& folder, const std::string& generation);
bool hasMarker(const Path& folder, const std::string& generation);

// Whether the folder holds data that we neither wrote nor adopted. `record` is its partition's, if any.
bool isForeign(const Path& folder, const Record* record);

bool isPresent(const Path& path);  // a link counts, wherever it points
void moveFolder(const Path& from, const Path& to);

// Swaps two folders in one step, or gives false where the file system cannot.
bool exchangeFolders(const Path& a, const Path& b);

// Hard links, or copies where there can be none, of all files but markers.
void linkFiles(const Path& from, const Path& to);

void syncTrees(const std::vector<Path>& folders);    // with all that they hold
void syncFolders(const std::vector<Path>& folders);  // their entries only

// One command's folder for unpublished data. It goes with the command or, after a crash, with the next one.
class Staging {
 public:
  explicit Staging(const Path& warehouse);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  Path newPath() const;          // that does not exist yet; its name serves as the generation
  void keep() { keep_ = true; }  // an unfinished publication needs what is here
  static void removeAbandoned(const Path& warehouse);

 private:
  Path folder_;
  Lock lock_;
  bool keep_ = false;
};

}  // namespace drover
