// Every partition's latest status, kept in memory so that the API answers without planning. Safe on any thread.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scheduler/status.h"
#include "views/pattern.h"

namespace drover {

struct StatusCounts {
  std::array<size_t, kStatusCount> byStatus{};
  size_t overdue = 0;

  void add(const PartitionStatus& partition, int times = 1);
  size_t of(Status status) const { return byStatus.at(static_cast<size_t>(status)); }
  size_t total() const;
  Status summary() const;  // the status most in need of attention
};

// Numbers go by value, so that 9 comes before 10.
struct KeyOrder {
  bool operator()(const std::string& a, const std::string& b) const;
};

class Board {
 public:
  class Entry {
   public:
    const PartitionStatus& partition() const { return partition_; }
    const std::string& json() const;  // spelled once

   private:
    friend Board;
    PartitionStatus partition_;
    mutable std::string json_;
    uint64_t round_ = 0;  // of the last `replace` that had it
  };

  // What a follower has not seen yet.
  struct News {
    uint64_t revision = 0;
    std::vector<PartitionStatus> partitions;
    bool complete = true;  // false: more has changed than is listed
  };

  void replace(const std::vector<PartitionStatus>& partitions);
  void update(std::span<const PartitionStatus> partitions);
  void touch();  // tells followers that something else changed, such as a definition
  void close();  // releases all who wait

  bool ready() const { return ready_; }  // `replace` has been called
  void awaitReady() const;
  std::optional<News> awaitNews(uint64_t seen, std::chrono::seconds timeout) const;  // nothing once closed

  std::map<std::string, StatusCounts> counts() const;  // by view
  StatusCounts countsOf(const View& view) const;

  // Calls `visit` for the partitions in the order of their keys, with the board locked.
  void forEach(const Selection& selection, bool descending, const std::function<void(const Entry&)>& visit) const;
  size_t costOf(const Selection& selection) const;  // how many partitions `forEach` would look at

 private:
  struct ViewState {
    std::map<std::string, Entry, KeyOrder> entries;
    StatusCounts counts;
  };

  void announce(std::optional<PartitionStatus> partition);

  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::map<std::string, ViewState> views_;
  std::deque<std::optional<PartitionStatus>> recent_;  // one for each of the last revisions
  uint64_t revision_ = 1, round_ = 0;
  std::atomic<bool> ready_ = false;
  bool closed_ = false;
};

// How many partitions a selection spells out, if it has no open part.
std::optional<double> sizeOf(const Selection& selection);
std::string onlyKeyOf(const Selection& selection);  // if that is one

}  // namespace drover
