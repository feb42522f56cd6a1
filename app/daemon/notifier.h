// Tells people of failures, recoveries and overdue partitions, through the project's `notify`.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "app/daemon/log.h"
#include "app/daemon/name_sets.h"
#include "app/http/message.h"
#include "scheduler/status.h"
#include "views/project.h"

namespace drover {

struct NotifyTargets {
  std::shared_ptr<const Project> project;
  std::vector<std::string> commands;
  std::vector<http::Url> webhooks;

  static NotifyTargets of(const std::shared_ptr<const Project>& project);  // throws for a mistake in `notify`
};

// Each trouble is told once, also across restarts. Delivery has its own thread, and never holds up a build.
class Notifier {
 public:
  Notifier(NotifyTargets targets, Log log);
  ~Notifier();  // tries once to deliver what waits

  void use(NotifyTargets targets);
  void observe(const PartitionStatus& partition);

  // Something that keeps the daemon itself from working, such as a broken definition. An empty message ends it.
  void observeTrouble(const std::string& subject, const std::string& message);

 private:
  // The same event for several partitions of a view makes one notice.
  struct Notice {
    std::string event;
    std::string view;
    std::vector<std::string> partitions;
    std::string reason;  // the first one's
  };

  void add(const std::string& event, const std::string& view, const std::string& name, const std::string& reason);
  void deliverUntilStopped();
  void deliver(const Notice& notice, const NotifyTargets& targets);
  void insist(const std::function<void()>& attempt, const Project& project);

  Log log_;
  Path file_;
  std::mutex mutex_;
  std::condition_variable wake_;
  NotifyTargets targets_;
  NameSets told_;  // by event
  std::vector<Notice> waiting_;
  bool stopping_ = false;
  std::jthread thread_;
};

}  // namespace drover
