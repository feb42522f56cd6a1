#include "engine/storage/locations.h"

#include <dirent.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>

#include "diagnostics/error.h"

namespace drover {
namespace {

constexpr size_t kMostAlternatives = 1'000'000;

// The positions of the commas outside braces.
std::vector<size_t> outerCommas(std::string_view text) {
  std::vector<size_t> commas;
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '{') {
      ++depth;
    } else if (text[i] == '}') {
      depth = std::max(depth - 1, 0);
    } else if (text[i] == ',' && depth == 0) {
      commas.push_back(i);
    }
  }
  return commas;
}

// The first '{' and its '}'.
std::optional<std::pair<size_t, size_t>> firstBraces(const std::string& pattern) {
  size_t open = 0;
  int depth = 0;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '\\') {
      ++i;
    } else if (pattern[i] == '{' && depth++ == 0) {
      open = i;
    } else if (pattern[i] == '}' && depth > 0) {
      if (--depth == 0) return std::pair(open, i);
    }
  }
  if (depth > 0) throw Error(Fault::Definition, fmt::format("the glob '{}' has a '{{' without a '}}'", pattern));
  return std::nullopt;
}

std::vector<std::string> expandBraces(const std::string& glob) {
  std::vector<std::string> open{glob}, done;
  while (!open.empty()) {
    const std::string pattern = std::move(open.back());
    open.pop_back();
    const auto braces = firstBraces(pattern);
    if (!braces) {
      done.push_back(pattern);
      continue;
    }
    const auto [first, last] = *braces;
    for (const auto& choice : splitLocations(std::string_view(pattern).substr(first + 1, last - first - 1))) {
      open.push_back(pattern.substr(0, first) + choice + pattern.substr(last + 1));
    }
    if (open.size() + done.size() > kMostAlternatives) {
      throw Error(Fault::Definition, fmt::format("a glob has more than {} alternatives", kMostAlternatives));
    }
  }
  return done;
}

struct Entry {
  std::string name;
  bool isFile;  // false says nothing
};

std::vector<Entry> listFolder(const std::string& folder) {
  const auto close = [](DIR* stream) { ::closedir(stream); };
  const std::unique_ptr<DIR, decltype(close)> stream(::opendir(folder.empty() ? "/" : folder.c_str()));
  if (!stream) {
    if (errno == ENOENT || errno == ENOTDIR) return {};
    throw systemError("cannot list " + folder);
  }
  std::vector<Entry> entries;
  for (errno = 0; const dirent* entry = ::readdir(stream.get()); errno = 0) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") entries.push_back({std::string(name), entry->d_type == DT_REG});
  }
  if (errno != 0) throw systemError("cannot list " + folder);
  std::ranges::sort(entries, {}, &Entry::name);
  return entries;
}

bool exists(const std::string& path) {
  struct stat facts{};
  if (::lstat(path.c_str(), &facts) == 0) return true;
  if (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG) return false;
  throw systemError("cannot examine " + path);
}

// Adds what matches `pattern`, which has no braces, below `base`.
void match(const std::string& base, const Path& pattern, std::vector<std::string>& matches) {
  std::vector<std::string> found{base};
  for (const auto& component : pattern) {
    const std::string& part = component.native();
    if (part.empty()) continue;
    const bool isGlob = part.find_first_of("*?[\\") != std::string::npos;
    std::vector<std::string> next;
    for (const auto& folder : found) {
      if (!isGlob) {
        if (std::string path = folder + "/" + part; exists(path)) next.push_back(std::move(path));
        continue;
      }
      for (const auto& entry : listFolder(folder)) {
        if (::fnmatch(part.c_str(), entry.name.c_str(), 0) == 0) next.push_back(folder + "/" + entry.name);
      }
    }
    found = std::move(next);
  }
  matches.insert(matches.end(), found.begin(), found.end());
}

bool isHidden(std::string_view name) { return name.starts_with('_') || name.starts_with('.'); }

using FolderId = std::pair<dev_t, ino_t>;

void addFiles(const std::string& path, std::vector<FolderId>& parents, std::vector<Path>& files) {
  struct stat facts{};
  if (::stat(path.c_str(), &facts) != 0) throw systemError("cannot read " + path);
  if (!S_ISDIR(facts.st_mode)) return files.push_back(path);
  const FolderId id(facts.st_dev, facts.st_ino);
  if (std::ranges::find(parents, id) != parents.end()) {
    throw Error(Fault::Data, fmt::format("{} links to a folder that contains it", path));
  }
  parents.push_back(id);
  for (const auto& [name, isFile] : listFolder(path)) {
    if (isHidden(name)) continue;
    if (isFile) {
      files.emplace_back(path + "/" + name);
    } else {
      addFiles(path + "/" + name, parents, files);
    }
  }
  parents.pop_back();
}

std::optional<std::string> throughMount(std::string_view location, const Settings& settings) {
  std::optional<std::string> local;
  for (const auto& [mount, folder] : settings.mounts) {  // a longer prefix comes later
    const std::string_view prefix = mount.ends_with('/') ? std::string_view(mount).substr(0, mount.size() - 1) : mount;
    if (!location.starts_with(prefix)) continue;
    const auto rest = location.substr(prefix.size());
    if (rest.empty() || rest.starts_with('/')) local = folder + std::string(rest);
  }
  return local;
}

}  // namespace

std::vector<std::string> splitLocations(std::string_view list) {
  std::vector<std::string> parts;
  size_t start = 0;
  for (const size_t comma : outerCommas(list)) {
    parts.emplace_back(list.substr(start, comma - start));
    start = comma + 1;
  }
  parts.emplace_back(list.substr(start));
  return parts;
}

Path resolveLocation(std::string_view location, const Settings& settings) {
  const size_t first = location.find_first_not_of(' ');
  if (first == std::string_view::npos) throw Error(Fault::Definition, "a location is empty");
  location = location.substr(first, location.find_last_not_of(' ') + 1 - first);

  std::string local(location);
  const size_t colon = location.find(':');
  if (auto mounted = throughMount(location, settings)) {
    local = std::move(*mounted);
  } else if (location.starts_with("file://localhost/")) {
    local = location.substr(location.find('/', colon + 3));
  } else if (location.starts_with("file:")) {
    local = location.substr(colon + (location.starts_with("file://") ? 3 : 1));
  } else if (colon < location.find('/') && location.substr(colon).starts_with("://")) {
    throw Error(Fault::Definition,
                fmt::format("'{}' is not a local path: {} is not supported", location, location.substr(0, colon)), {},
                "copy the data here, or mount a local folder under that prefix");
  }
  const Path path = (settings.directory / local).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

std::vector<Path> expandGlob(const Path& pattern) {
  // The folders that lead to a project may have brackets or braces in their names.
  std::string base;
  Path rest;
  for (const auto& component : std::filesystem::absolute(pattern).relative_path()) {
    const std::string& part = component.native();
    if (part.empty()) continue;
    if (rest.empty() && part.find_first_of("*?") == std::string::npos && exists(base + "/" + part)) {
      base += "/" + part;
    } else {
      rest /= component;
    }
  }
  if (rest.empty()) return {base.empty() ? "/" : base};
  std::vector<std::string> matches;
  for (const auto& alternative : expandBraces(rest)) match(base, Path(alternative).relative_path(), matches);
  std::ranges::sort(matches);
  matches.erase(std::ranges::unique(matches).begin(), matches.end());
  return {matches.begin(), matches.end()};
}

std::optional<std::vector<Path>> visibleFiles(const Path& pattern) {
  std::optional<std::vector<Path>> files;
  std::vector<FolderId> parents;
  for (const Path& match : expandGlob(pattern)) {
    if (isHidden(match.filename().native())) continue;
    if (!files) files.emplace();
    addFiles(match, parents, *files);
  }
  return files;
}

std::vector<Path> listInputFiles(std::string_view list, const Settings& settings) {
  std::vector<Path> files;
  for (const auto& location : splitLocations(list)) {
    const Path pattern = resolveLocation(location, settings);
    auto found = visibleFiles(pattern);
    if (!found && expandGlob(pattern).empty()) {
      throw Error(Fault::Environment, fmt::format("input path does not exist: {}", location));
    }
    if (!found) {
      throw Error(Fault::Environment, fmt::format("input path has only hidden files: {}", location), {},
                  "as in Hadoop, a name that starts with '_' or '.' is never loaded");
    }
    std::ranges::move(*found, std::back_inserter(files));
  }
  return files;
}

std::string shownPath(const Path& file, const Settings& settings) {
  const std::string prefix = settings.directory / "";
  return file.native().starts_with(prefix) ? file.native().substr(prefix.size()) : file.native();
}

}  // namespace drover
