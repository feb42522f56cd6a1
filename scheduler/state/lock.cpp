#include "scheduler/state/lock.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <thread>

#include "diagnostics/error.h"

namespace drover {
namespace {

constexpr std::chrono::milliseconds kPause{10};
constexpr int kNoticeablePauses = 30;

bool tryLock(const File& file, int operation) {
  if (::flock(file.descriptor(), operation | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK && errno != EINTR) throw systemError("cannot lock " + file.name());
  return false;
}

}  // namespace

Lock Lock::take(const Path& file, Mode mode, const Patience& patience) {
  std::error_code ignored;
  std::filesystem::create_directories(file.parent_path(), ignored);
  // NFS locks only what is open for the matching access.
  const int descriptor = ::open(file.c_str(), (mode == Mode::Shared ? O_RDONLY : O_RDWR) | O_CREAT | O_CLOEXEC, 0666);
  Lock lock;
  if (descriptor < 0 && mode == Mode::Shared) return lock;  // a project that cannot be written to can still be read
  if (descriptor < 0) throw systemError("cannot open " + file.string());
  lock.file_ = File(descriptor, file);
  for (int pauses = 0; !tryLock(lock.file_, mode == Mode::Shared ? LOCK_SH : LOCK_EX); ++pauses) {
    if (patience.cancelled && *patience.cancelled) throw Error(Fault::Cancelled, "cancelled");
    if (pauses == kNoticeablePauses && patience.onWaiting) patience.onWaiting();
    std::this_thread::sleep_for(kPause);
  }
  return lock;
}

Lock Lock::tryFolder(const Path& folder) {
  Lock lock;
  lock.file_ = File::open(folder / "lock", O_RDWR | O_CREAT);
  return tryLock(lock.file_, LOCK_EX) ? std::move(lock) : Lock();
}

bool Lock::isHeld(const Path& file) {
  const File opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC), file);
  return opened && !tryLock(opened, LOCK_SH);
}

Lock lockBuilds(const Path& stateFolder, const Patience& patience) {
  return Lock::take(stateFolder / "build.lock", Lock::Mode::Exclusive, patience);
}

Lock lockSwaps(const Path& stateFolder, Lock::Mode mode, const Patience& patience) {
  return Lock::take(stateFolder / "swap.lock", mode, patience);
}

}  // namespace drover
