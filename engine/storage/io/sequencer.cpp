#include "engine/storage/io/sequencer.h"

#include "diagnostics/error.h"

namespace drover {

void Sequencer::add(size_t split, size_t bytes, Task task) { push(split, {bytes, std::move(task)}); }

void Sequencer::end(size_t split) {
  constexpr size_t kBookkeeping = 1024;  // a run of empty splits takes memory too
  push(split, {kBookkeeping, nullptr});
}

void Sequencer::abandon() {
  const std::scoped_lock lock(mutex_);
  abandoned_ = true;
  changed_.notify_all();
}

void Sequencer::push(size_t split, Step step) {
  std::unique_lock lock(mutex_);
  held_ += step.bytes;
  waiting_[split].push_back(std::move(step));
  if (!running_) runReady(lock);
  changed_.wait(lock, [&] { return abandoned_ || held_ <= budget_ || (turn_ >= split && !running_); });
  if (abandoned_) throw Error(Fault::Cancelled, "cancelled");
}

// After a task throws, `running_` stays set, so that no later task runs.
void Sequencer::runReady(std::unique_lock<std::mutex>& lock) {
  running_ = true;
  while (!abandoned_ && !waiting_.empty()) {
    auto& [split, steps] = *waiting_.begin();
    if (split != turn_ || steps.empty()) break;
    Step step = std::move(steps.front());
    steps.pop_front();
    if (step.task) {
      lock.unlock();
      std::exchange(step.task, nullptr)();
      lock.lock();
    } else {
      waiting_.erase(turn_++);
    }
    held_ -= step.bytes;
    changed_.notify_all();
  }
  running_ = false;
  changed_.notify_all();
}

}  // namespace drover
