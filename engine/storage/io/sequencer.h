// Puts the work of a sink's writers into the order of their splits, without a thread of its own.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <mutex>

#include "engine/runtime/rows.h"

namespace drover {

// Tasks run one at a time, by split and then as added. A writer that is early leaves its task behind and goes on; the
// one that closes the gap runs it. Where order is of no concern, all use split 0 and never end it.
class Sequencer {
 public:
  using Task = std::move_only_function<void()>;

  explicit Sequencer(size_t budget) : budget_(budget) {}

  // `bytes` is the memory that the task holds. While more than the budget is held, early writers wait.
  void add(size_t split, size_t bytes, Task task);
  void end(size_t split);
  bool isTurnOf(size_t split) const { return turn_ == split; }
  void abandon();  // from now on `add` and `end` throw

 private:
  struct Step {
    size_t bytes;
    Task task;  // empty: the split ends
  };

  void push(size_t split, Step step);
  void runReady(std::unique_lock<std::mutex>& lock);

  const size_t budget_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<size_t, std::deque<Step>> waiting_;
  std::atomic<size_t> turn_ = 0;
  size_t held_ = 0;
  bool running_ = false;
  bool abandoned_ = false;
};

// A writer whose tasks take the place of its current split.
class SequencedWriter : public Sink::Writer {
 public:
  SequencedWriter(Sequencer& sequencer, bool ordered) : sequencer_(sequencer), ordered_(ordered) {}

  void beginSplit(size_t index) override { split_ = ordered_ ? index : 0; }
  void endSplit() override {
    if (ordered_) sequencer_.end(split_);
  }

 protected:
  void add(size_t bytes, Sequencer::Task task) { sequencer_.add(split_, bytes, std::move(task)); }
  bool isOrdered() const { return ordered_; }
  bool hasTurn() const { return sequencer_.isTurnOf(split_); }

 private:
  Sequencer& sequencer_;
  bool ordered_;
  size_t split_ = 0;
};

}  // namespace drover
