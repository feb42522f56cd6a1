// Patterns and formats, compiled once however many rows name them.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace drover {

// T is constructed from the text. A copy starts empty, so T need not be copyable.
template <class T>
class Cached {
 public:
  Cached() = default;
  Cached(const Cached& /*other*/) {}
  Cached& operator=(const Cached&) = delete;

  T& operator()(std::string_view text) {
    if (latest_ == nullptr || latest_->first != text) [[unlikely]]
      select(text);
    return latest_->second;
  }

 private:
  [[gnu::noinline]] void select(std::string_view text) {
    constexpr size_t kMostEntries = 1024;
    latest_ = nullptr;
    if (entries_.size() == kMostEntries) entries_.clear();
    auto entry = entries_.find(text);
    if (entry == entries_.end()) entry = entries_.try_emplace(std::string(text), text).first;
    latest_ = &*entry;
  }

  std::map<std::string, T, std::less<>> entries_;
  std::pair<const std::string, T>* latest_ = nullptr;
};

}  // namespace drover
