#include "scheduler/publishing/folders.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "system/file_stamp.h"

namespace drover {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMarker = ".drover-";

// One syncfs costs about as much as this many calls of fsync, but also waits for what others have written.
constexpr size_t kSyncsWorthOne = 24;

Path stagingFolder(const Path& warehouse) { return warehouse / ".drover/staging"; }

void collectTree(const Path& folder, std::vector<Path>& all) {
  for (const auto& entry : listFolder(folder.c_str())) {
    if (all.size() > kSyncsWorthOne) return;
    const Path path = folder / entry.name;
    const auto status = entry.isRegular ? fs::file_status(fs::file_type::regular) : fs::symlink_status(path);
    if (fs::is_directory(status)) collectTree(path, all);
    if (fs::is_regular_file(status)) all.push_back(path);
  }
  all.push_back(folder);
}

}  // namespace

void writeMarker(const Path& folder, const std::string& generation) {
  for (const auto& entry : listFolder(folder.c_str())) {
    if (entry.name.starts_with(kMarker)) fs::remove(folder / entry.name);  // a script copied it along
  }
  File::create(folder / fmt::format("{}{}", kMarker, generation)).close();
}

bool hasMarker(const Path& folder, const std::string& generation) {
  return examineFile((folder / fmt::format("{}{}", kMarker, generation)).c_str()).has_value();
}

bool isForeign(const Path& folder, const Record* record) {
  const auto facts = examineFile(folder.c_str());
  if (!facts || !facts->isFolder) return facts.has_value();
  const auto entries = listFolder(folder.c_str());
  if (std::ranges::any_of(entries, [](const auto& entry) { return entry.name.starts_with(kMarker); })) return false;
  if (!record) return !entries.empty();
  std::set<std::string> recorded;
  for (const auto& name : record->files.fileNames()) recorded.insert(name.substr(0, name.find('/')));
  return std::ranges::any_of(
      entries, [&](const auto& entry) { return !isHidden(entry.name, Sight::Data) && !recorded.contains(entry.name); });
}

bool isPresent(const Path& path) {
  struct stat facts{};
  if (::lstat(path.c_str(), &facts) == 0) return true;
  if (errno != ENOENT && errno != ENOTDIR) throw systemError("cannot examine " + path.string());
  return false;
}

void moveFolder(const Path& from, const Path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0)
    throw systemError(fmt::format("cannot move {} to {}", from.string(), to.string()));
}

bool exchangeFolders(const Path& a, const Path& b) {
  if (::renameat2(AT_FDCWD, a.c_str(), AT_FDCWD, b.c_str(), RENAME_EXCHANGE) == 0) return true;
  if (errno == EINVAL || errno == ENOSYS || errno == EOPNOTSUPP) return false;
  throw systemError("cannot replace " + b.string());
}

void linkFiles(const Path& from, const Path& to) {
  if (!fs::is_directory(from)) {
    if (::linkat(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), AT_SYMLINK_FOLLOW) != 0) fs::copy_file(from, to);
    return;
  }
  fs::create_directory(to);
  for (const auto& entry : listFolder(from.c_str())) {
    if (!entry.name.starts_with(kMarker)) linkFiles(from / entry.name, to / entry.name);
  }
}

void syncTrees(const std::vector<Path>& folders) {
  std::vector<Path> all;
  for (const auto& folder : folders) {
    if (all.size() <= kSyncsWorthOne) collectTree(folder, all);
  }
  if (!folders.empty()) all.insert(all.begin(), folders.front().parent_path());
  syncFolders(all);
}

void syncFolders(const std::vector<Path>& folders) {
  if (folders.size() <= kSyncsWorthOne) {
    for (const auto& folder : folders) File::openForReading(folder).sync();
  } else if (::syncfs(File::openForReading(folders.front()).descriptor()) != 0) {
    throw systemError("cannot sync " + folders.front().string());
  }
}

Staging::Staging(const Path& warehouse) {
  fs::create_directories(stagingFolder(warehouse));
  // Another command may take the new folder for an abandoned one before it is locked.
  while (!lock_ || !isPresent(folder_ / "lock")) {
    folder_ = stagingFolder(warehouse) / randomName();
    fs::create_directory(folder_);
    try {
      lock_ = Lock::tryFolder(folder_);
    } catch (const Error&) {
      if (isPresent(folder_)) throw;
    }
  }
  syncFolders({stagingFolder(warehouse), warehouse / ".drover", warehouse, warehouse.parent_path()});
}

Staging::~Staging() {
  std::error_code ignored;
  if (!keep_) fs::remove_all(folder_, ignored);
}

Path Staging::newPath() const { return folder_ / randomName(); }

void Staging::removeAbandoned(const Path& warehouse) {
  for (const auto& entry : listFolder(stagingFolder(warehouse).c_str())) {
    const Path folder = stagingFolder(warehouse) / entry.name;
    try {
      if (const Lock lock = Lock::tryFolder(folder)) fs::remove_all(folder);
    } catch (const std::exception&) {
      continue;  // a dying worker may still be writing there; a later command tries again
    }
  }
}

}  // namespace drover
