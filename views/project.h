// A project's definitions: drover.yaml and the views. Loading runs nothing, and a loaded project never changes.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "views/view.h"

namespace drover {

struct ProjectOptions {
  Path root;
  std::string environment;
  Vars vars;  // from --var
};

// drover.yaml, with the chosen environment's overrides.
struct ProjectSettings {
  Vars vars;  // a value may still hold `${secret.NAME}`
  std::string timezone = "UTC";
  Calendar calendar;
  Path warehouse;  // absolute
  Path state;      // absolute: .drover, or a folder in it for an environment
  std::string engine = "local";
  std::map<std::string, std::string> spark;  // properties of the jobs that run there
  std::optional<unsigned> jobs;
  std::optional<uint64_t> memory;
  unsigned retries = 0;
  double retryDelay = 1;  // seconds before the first retry; it doubles with each
  unsigned keepVersions = 3;
  unsigned keepLogs = 20;
  std::map<std::string, std::string> mounts;

  std::shared_ptr<const YamlFile> file;
  std::optional<Yaml> notify;  // for the daemon to read
};

struct Project {
  Path root;
  std::string environment;
  ProjectSettings settings;
  std::vector<View> views;           // in the order of their names
  std::vector<Diagnostic> problems;  // the mistakes of views that are `broken`
  std::vector<std::string> secrets;  // the values of those that any definition mentions, the longest first
  std::unordered_map<std::string, const View*> tables;  // by lower-case name

  const View* findView(std::string_view name) const;
  const View* findTable(std::string_view name) const;  // in any letter case; `default.` is optional
  void requireValid() const;                           // throws `problems`

  Path folderOf(const View& view) const { return settings.warehouse / view.name; }
  std::string shortPath(const Path& path) const;  // from the root, if it lies inside
  std::string mask(std::string text) const;       // hides secrets
  std::vector<Diagnostic> mask(std::vector<Diagnostic> diagnostics) const;
};

// The nearest folder at or above `directory` that has a drover.yaml.
std::optional<Path> findProjectRoot(const Path& directory);
Path requireProjectRoot(const Path& directory);

// Throws for a mistake in drover.yaml. Those in views are in `problems`.
std::shared_ptr<const Project> loadProject(const ProjectOptions& options);

}  // namespace drover
