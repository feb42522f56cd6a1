// What one attempt printed. Of a long log, the start and the end are kept.
#pragma once

#include <string>
#include <string_view>

namespace drover {

class RunLog {
 public:
  void add(std::string_view line) {
    (start_.size() < kKeptBytes ? start_ : end_).append(line) += '\n';
    if (end_.size() < 2 * kKeptBytes) return;
    const size_t cut = end_.find('\n', end_.size() - kKeptBytes) + 1;
    leftOut_ += cut;
    end_.erase(0, cut);
  }

  std::string text() const {
    return start_ + (leftOut_ > 0 ? "[" + std::to_string(leftOut_) + " bytes left out]\n" : "") + end_;
  }

 private:
  static constexpr size_t kKeptBytes = 128 << 10;

  std::string start_, end_;
  size_t leftOut_ = 0;
};

}  // namespace drover
