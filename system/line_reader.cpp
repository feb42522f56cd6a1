#include "system/line_reader.h"

#include <array>

namespace drover {

std::optional<std::string> LineReader::next() {
  auto line = take();
  while (!line && fill()) line = take();
  return line;
}

bool LineReader::fill() {
  searched_ -= start_;
  buffer_.erase(0, std::exchange(start_, 0));
  std::array<char, 64 << 10> block;
  const size_t size = file_.read(block.data(), block.size());
  buffer_.append(block.data(), size);
  return size > 0;
}

std::optional<std::string> LineReader::take() {
  const size_t end = buffer_.find('\n', searched_);
  searched_ = end == std::string::npos ? buffer_.size() : end + 1;
  if (end == std::string::npos) return std::nullopt;
  const size_t start = std::exchange(start_, searched_);
  return buffer_.substr(start, end - start);
}

}  // namespace drover
