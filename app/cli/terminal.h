// Standard output and error for a job that runs in this process, with a progress bar below them on a terminal.
#pragma once

#include <chrono>
#include <string_view>

#include "engine/runtime/context.h"

namespace drover {

// For such a job outside a project: all cores and half the memory.
Settings localSettings(const Path& directory);

class Terminal {
 public:
  Observer observer();

  void write(std::string_view text);  // throws a Fault::Cancelled error once the reader has left
  void complain(std::string_view text);
  void clear();

  bool readerLeft() const { return readerLeft_; }

 private:
  void draw(double fraction);

  int percent_ = -1;
  std::chrono::steady_clock::time_point quietSince_ = std::chrono::steady_clock::now();
  bool readerLeft_ = false;
};

}  // namespace drover
