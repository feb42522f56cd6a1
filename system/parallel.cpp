#include "system/parallel.h"

#include <algorithm>
#include <exception>
#include <thread>
#include <vector>

namespace drover {

void onThreads(unsigned threads, const std::function<void(const std::atomic<bool>&)>& work) {
  std::atomic<bool> failed = false;
  std::exception_ptr first;
  const auto run = [&] {
    try {
      work(failed);
    } catch (...) {
      if (!failed.exchange(true)) first = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> others;
    for (unsigned i = 1; i < threads; ++i) others.emplace_back(run);
    run();
  }
  if (first) std::rethrow_exception(first);
}

void parallelFor(size_t count, unsigned threads, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  onThreads(std::min<size_t>(count, threads), [&](const std::atomic<bool>& failed) {
    for (size_t i = next++; i < count && !failed; i = next++) work(i);
  });
}

}  // namespace drover
