// Where a script's locations lie, and how they relate.
#pragma once

#include <string>
#include <string_view>

#include "engine/runtime/context.h"
#include "system/paths.h"

namespace drover::pig {

// The folder that `cd` moves.
class WorkingFolder {
 public:
  explicit WorkingFolder(const Settings& settings) : settings_(settings), path_(settings.directory) {}

  const Path& path() const { return path_; }
  void change(Path folder) { path_ = std::move(folder); }

  Path resolve(std::string_view location) const;      // absolute; globs stay
  std::string anchor(const std::string& list) const;  // locations that mean the same from the settings' directory

 private:
  const Settings& settings_;
  Path path_;
};

// Whether they could share a file. Either may be a glob.
bool overlaps(const Path& a, const Path& b);

}  // namespace drover::pig
