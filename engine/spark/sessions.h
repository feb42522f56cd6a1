// The folder through which drover's processes share Spark. Its servers run for as long as anybody holds a lock on it.
#pragma once

#include <optional>

#include "engine/runtime/context.h"

namespace drover::spark {

// It does nothing until it is first asked.
class Sessions {
 public:
  Sessions() = default;
  Sessions(const Sessions&) = delete;
  Sessions& operator=(const Sessions&) = delete;
  ~Sessions();  // waits for the servers of a folder that it made

  // The one that the settings or DROVER_SPARK_SESSION name, or else a new one.
  const Path& folder(const Settings& settings);

  // A job with these settings, in any process, then uses a Spark that lasts as long as this object.
  void shareWith(Settings& settings);

 private:
  std::optional<TemporaryFolder> own_;
  Path path_;
  File lock_;
};

}  // namespace drover::spark
