// Locks between commands, and between threads that each take their own. One ends with the process that holds it.
#pragma once

#include <atomic>
#include <functional>

#include "system/file.h"

namespace drover {

struct Patience {
  const std::atomic<bool>* cancelled = nullptr;
  std::function<void()> onWaiting;  // called once, if the wait is long enough to notice
};

class Lock {
 public:
  enum class Mode { Shared, Exclusive };

  Lock() = default;
  static Lock take(const Path& file, Mode mode, const Patience& patience = {});  // creates the file
  static Lock tryFolder(const Path& folder);                                     // exclusive; empty if it is held

  static bool isHeld(const Path& file);  // exclusively

  explicit operator bool() const { return bool(file_); }

 private:
  File file_;
};

// Held by whoever decides what to build. It comes before the other.
Lock lockBuilds(const Path& stateFolder, const Patience& patience = {});

// Readers of published data share this one, and a swap needs it alone.
Lock lockSwaps(const Path& stateFolder, Lock::Mode mode, const Patience& patience = {});

}  // namespace drover
