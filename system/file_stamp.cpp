#include "system/file_stamp.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <memory>

#include "diagnostics/error.h"

namespace drover {
namespace {

constexpr int64_t kSecond = 1'000'000'000;

int64_t nanoseconds(const timespec& time) { return time.tv_sec * kSecond + time.tv_nsec; }

uint64_t mix(uint64_t state, uint64_t value) {
  state = (state ^ value) * 0x9E3779B97F4A7C15;
  return state ^ (state >> 29);
}

bool isAbsent(int error) { return error == ENOENT || error == ENOTDIR; }

}  // namespace

bool FileFacts::settled() const {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME_COARSE, &now);  // the clock that stamps files
  const int64_t granularity = changedAt % kSecond == 0 ? 2 * kSecond : 0;
  return nanoseconds(now) > changedAt + granularity;
}

std::optional<FileFacts> examineFile(const char* path, int folder) {
  struct stat facts{};
  if (::fstatat(folder, path, &facts, 0) != 0) {
    if (isAbsent(errno)) return std::nullopt;
    throw systemError(std::string("cannot examine ") + path);
  }
  const int64_t changedAt = nanoseconds(facts.st_ctim);
  const uint64_t stamp = mix(mix(mix(mix(0, facts.st_size), nanoseconds(facts.st_mtim)), changedAt), facts.st_ino);
  return FileFacts{std::max<uint64_t>(stamp, 1),
                   static_cast<uint64_t>(facts.st_size),
                   changedAt,
                   nanoseconds(facts.st_mtim),
                   S_ISDIR(facts.st_mode),
                   S_ISREG(facts.st_mode)};
}

std::vector<FolderEntry> listFolder(const char* path, int folder) {
  const int descriptor = ::openat(folder, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0 && isAbsent(errno)) return {};
  const auto close = [](DIR* open) { ::closedir(open); };
  const std::unique_ptr<DIR, decltype(close)> stream(descriptor < 0 ? nullptr : ::fdopendir(descriptor));
  if (!stream) throw systemError(std::string("cannot list ") + path);

  std::vector<FolderEntry> entries;
  errno = 0;
  while (const dirent* entry = ::readdir(stream.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") entries.push_back({std::string(name), entry->d_type == DT_REG});
    errno = 0;
  }
  if (errno != 0 && !isAbsent(errno)) throw systemError(std::string("cannot list ") + path);
  std::ranges::sort(entries, {}, &FolderEntry::name);
  return entries;
}

void replaceFile(const Path& path, std::string_view bytes) {
  const TemporaryFolder scratch(path.parent_path(), ".new-");
  const Path fresh = scratch.path() / "file";
  const File file = File::create(fresh);
  file.write(bytes);
  file.sync();
  if (::rename(fresh.c_str(), path.c_str()) != 0) throw systemError("cannot replace " + path.string());
}

}  // namespace drover
