// Reads a pipe or socket line by line.
#pragma once

#include <optional>
#include <string>

#include "system/file.h"

namespace drover {

class LineReader {
 public:
  explicit LineReader(const File& file) : file_(file) {}

  // Waits for a whole line, and gives it without its end. Nothing at the end of the file; an unfinished line is lost.
  std::optional<std::string> next();

  // For use with poll(2): `fill` reads once, and is false at the end; `take` gives a line that has been read.
  bool fill();
  std::optional<std::string> take();

 private:
  const File& file_;
  std::string buffer_;
  size_t start_ = 0;
  size_t searched_ = 0;
};

}  // namespace drover
