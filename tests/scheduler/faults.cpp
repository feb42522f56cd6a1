// Preloaded into the program, to make it meet trouble at a chosen moment.
//   FAULT_STEP=N FAULT_KIND=kill|full FAULT_NOTE=FILE  the Nth change to a disk kills it, or finds the disk full from
//                                                      then on; FILE is created if it gets that far
//   FAULT_NO_EXCHANGE                                  the file system cannot swap folders
//   FAULT_NEXT_DAY_IF=FILE                             once that exists, the clock is a day ahead
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string_view>

namespace {

constexpr time_t kDay = 86400;
constexpr unsigned kPagesPerStep = 8;

std::atomic<bool> isFull = false;

// The steps of its workers and their commands are not counted.
bool isTheProgram() { return std::string_view(program_invocation_short_name) == "drover"; }

bool meetsFullDisk(bool needsSpace) {
  static std::atomic<long> steps = 0;
  const char* chosen = std::getenv("FAULT_STEP");
  const char* kind = std::getenv("FAULT_KIND");
  const char* note = std::getenv("FAULT_NOTE");
  if (!chosen || !kind || !note || !isTheProgram()) return false;
  if (++steps < std::strtol(chosen, nullptr, 10)) return false;
  ::close(::creat(note, S_IRUSR | S_IWUSR));
  if (std::string_view(kind) == "kill") std::raise(SIGKILL);
  isFull = true;
  errno = ENOSPC;
  return needsSpace;
}

template <class Result, class... Arguments>
Result pass(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(::dlsym(RTLD_NEXT, name))(arguments...);
}

template <class Result, class... Arguments>
Result step(const char* name, bool needsSpace, Arguments... arguments) {
  return meetsFullDisk(needsSpace) ? -1 : pass<Result>(name, arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-identifier-naming): the C library's
extern "C" {

int fsync(int file) { return step<int>("fsync", true, file); }
int fdatasync(int file) { return step<int>("fdatasync", true, file); }
int syncfs(int file) noexcept { return step<int>("syncfs", true, file); }
int mkdir(const char* path, mode_t mode) noexcept { return step<int>("mkdir", true, path, mode); }
int rename(const char* from, const char* to) noexcept { return step<int>("rename", true, from, to); }
int unlinkat(int folder, const char* path, int flags) noexcept {
  return step<int>("unlinkat", false, folder, path, flags);
}

ssize_t pwrite64(int file, const void* bytes, size_t count, off64_t offset) {
  // The pages of one commit are few steps, not many.
  static std::atomic<unsigned> pages = 0;
  if (++pages % kPagesPerStep != 0 && !isFull) return pass<ssize_t>("pwrite64", file, bytes, count, offset);
  return step<ssize_t>("pwrite64", true, file, bytes, count, offset);
}

int renameat2(int fromFolder, const char* from, int toFolder, const char* to, unsigned flags) noexcept {
  if (!std::getenv("FAULT_NO_EXCHANGE")) return step<int>("renameat2", true, fromFolder, from, toFolder, to, flags);
  errno = EINVAL;
  return -1;
}

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const auto result = static_cast<int>(::syscall(SYS_clock_gettime, clock, time));
  const char* sign = std::getenv("FAULT_NEXT_DAY_IF");
  if (clock == CLOCK_REALTIME && sign && ::access(sign, F_OK) == 0) time->tv_sec += kDay;
  return result;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-identifier-naming)
