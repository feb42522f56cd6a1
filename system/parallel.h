// Runs work on several threads.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

namespace drover {

// Calls `work` once on each of `threads` threads, the caller's among them, and waits for all. When one throws,
// `failed` becomes true so that the others can stop early, and the first exception is thrown again here.
void onThreads(unsigned threads, const std::function<void(const std::atomic<bool>& failed)>& work);

// Calls `work` for each index below `count`, on at most `threads` threads.
void parallelFor(size_t count, unsigned threads, const std::function<void(size_t)>& work);

}  // namespace drover
