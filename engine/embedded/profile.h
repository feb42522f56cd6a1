// Time and rows for each alias, for --profile.
#pragma once

#include <atomic>
#include <chrono>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/plan/node.h"

namespace drover {

class Profile {
 public:
  struct Tally {
    std::atomic<uint64_t> rows = 0;
    std::atomic<int64_t> nanoseconds = 0;
  };

  // Adds the time until its end to a tally, if there is one.
  class Timer {
   public:
    explicit Timer(Tally* tally) : tally_(tally), start_(tally ? Clock::now() : Clock::time_point()) {}
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer() {
      if (tally_) tally_->nanoseconds += std::chrono::nanoseconds(Clock::now() - start_).count();
    }

   private:
    using Clock = std::chrono::steady_clock;
    Tally* tally_;
    Clock::time_point start_;
  };

  // Measures nothing unless the property drover.profile is true.
  Profile(const std::vector<NodePtr>& roots, const Settings& settings);

  // Null when not measuring. Without a node: the tally for storing.
  Tally* of(const Node* node);
  void report(Context& context);

 private:
  std::vector<NodePtr> order_;
  std::unordered_map<const Node*, Tally> tallies_;
};

}  // namespace drover
