// Patterns and formats, compiled once however many rows name them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "engine/functions/table.h"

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

  T* latest() { return latest_ == nullptr ? nullptr : &latest_->second; }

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

// What one chararray argument of a call compiles to. A malformed literal is refused before the job starts.
template <class T>
class CompiledArgument {
 public:
  // `otherwise` stands for an argument that is left out.
  CompiledArgument(const Call& call, size_t position, std::optional<std::string_view> otherwise = {})
      : position_(position), literal_(position < call.size() ? call.constant(position) : otherwise) {
    if (literal_) compiled_(*literal_);
  }

  T& operator()(const Row& row) {
    if (!literal_) return compiled_(row.text(position_));
    return compiled_.latest() != nullptr ? *compiled_.latest() : compiled_(*literal_);
  }

 private:
  size_t position_;
  std::optional<std::string> literal_;
  Cached<T> compiled_;
};

}  // namespace drover
