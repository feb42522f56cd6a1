// Files outside the records that results depend on: delivered data, further inputs, imported code.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scheduler/state/store.h"

namespace drover {

struct Watch {
  std::string location;  // a file, folder or glob, from the project root
  Sight sight = Sight::Data;
  Snapshot snapshot;
  std::vector<Path> matches;  // of a glob
  std::string error;          // why it could not be read
  bool looked = false;
  bool changed = false;  // the snapshot is not the stored one

  // Brings the snapshot up to date. A glob's matches are found, unless the caller has just put them in.
  void look(const File& root, bool matchesAreKnown = false);

  bool hasFiles() const { return snapshot.files > 0; }
  std::vector<Path> files(const Path& root) const;
};

// One watch for each location, starting from the hashes that the store has cached.
class Watches {
 public:
  Watches(const Path& root, Store& store);

  Watch& at(const std::string& location, Sight sight);
  Digest hashOfCode(const std::string& location);  // looks at once
  void lookAtAll(unsigned threads);                // that were not looked at yet

  const File& root() const { return root_; }
  const std::map<std::pair<std::string, Sight>, Watch>& all() const { return watches_; }
  bool anyChanged() const;
  void save();

 private:
  File root_;
  Store& store_;
  std::map<std::pair<std::string, Sight>, Watch> watches_;
};

}  // namespace drover
