// What every part of a running job shares: its settings, and the way to report back.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <typeindex>
#include <vector>

#include "engine/values/datetime.h"
#include "system/file.h"

namespace drover {

using Properties = std::map<std::string, std::string, std::less<>>;

struct Settings {
  Path directory;                             // where relative paths start; absolute
  Properties properties;                      // from -D, SET and configureWith
  std::map<std::string, std::string> mounts;  // a prefix such as hdfs://namenode/data -> a local folder
  Zone zone;                                  // for datetimes that name none
  unsigned threads = 1;
  uint64_t memory = uint64_t{1} << 30;
  Path temporary = "/tmp";  // for spilled data
};

// How a job talks to whoever started it. The callbacks may be called from any thread, but one at a time.
struct Observer {
  std::function<void(std::string_view)> output;  // results: DUMP, DESCRIBE, cat
  std::function<void(std::string_view)> log;     // one message for the user, without a line end
  std::function<void(double)> progress;          // from 0 to 1
  const std::atomic<bool>* cancelled = nullptr;
};

class Context {
 public:
  Context(Settings settings, Observer observer) : settings(std::move(settings)), observer_(std::move(observer)) {}

  Settings settings;  // changes only between runs, as by SET

  // All of these are safe on any thread.
  void output(std::string_view text);
  void log(std::string_view message);
  void progress(double fraction);
  void checkCancelled() const;  // throws a Fault::Cancelled error

  // Records a file that the job opened, so that a change to it makes the result stale.
  void noteInput(const Path& file);
  std::vector<Path> inputs() const;

  // Counts values that became null because they did not convert. `what` names the field or cast ("field 'fine' (int)");
  // of all `place`s ("data.txt:12: 'n/a'") the one with the least `position` is kept. It is only called if reported.
  struct Position {
    std::string file;
    uint64_t offset = 0;
    auto operator<=>(const Position&) const = default;
  };
  void noteNulls(const std::string& what, uint64_t count, Position position, std::function<std::string()> place);
  void reportNulls();  // logs them, and starts counting afresh

  // The job's one T, made from the settings on first use: for what is slow to start, such as a database.
  template <class T>
  T& shared() {
    const std::scoped_lock lock(sharedMutex_);
    std::shared_ptr<void>& object = shared_[typeid(T)];
    if (!object) object = std::make_shared<T>(settings);
    return *static_cast<T*>(object.get());
  }

 private:
  struct Nulls {
    uint64_t count = 0;
    Position position;
    std::function<std::string()> place;
  };

  Observer observer_;
  mutable std::mutex mutex_;
  std::set<Path> inputs_;
  std::map<std::string, Nulls> nulls_;
  std::mutex sharedMutex_;
  std::map<std::type_index, std::shared_ptr<void>> shared_;
};

}  // namespace drover
