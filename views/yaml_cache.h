// Parsed view files, kept on disk for large projects: parsing is most of the time that loading them takes.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "system/file.h"
#include "views/yaml.h"

namespace drover {

class YamlCache {
 public:
  YamlCache(const Path& root, Path cacheFile, size_t fileCount);

  std::shared_ptr<const YamlFile> load(const std::string& name);  // a path from the root; safe on any thread
  void save();                                                    // if it can, and if that is worth while

 private:
  struct Entry {
    uint64_t stamp = 0;
    std::string_view packed;
  };

  Path root_;
  File rootFolder_;
  Path cacheFile_;
  bool enabled_;
  std::string bytes_;
  std::unordered_map<std::string_view, Entry> entries_;

  std::mutex mutex_;
  std::vector<std::string_view> reused_;
  std::vector<std::string> parsed_;
};

}  // namespace drover
