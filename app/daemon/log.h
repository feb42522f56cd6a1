// The daemon's own log: standard error, and a few rotating files. Only log.cpp sees spdlog, which is slow to compile.
#pragma once

#include <memory>
#include <string_view>

#include "system/file.h"

namespace spdlog {
class logger;
}

namespace drover {

class Log {
 public:
  explicit Log(const Path& file);

  void info(std::string_view message) const;
  void error(std::string_view message) const;

 private:
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace drover
