// How a job reports to the daemon. Secrets are masked on the way.
#pragma once

#include <atomic>
#include <mutex>

#include "engine/tables/job.h"
#include "engine/tables/text_rows.h"
#include "system/json.h"
#include "views/project.h"

namespace drover {

class JobEvents {
 public:
  explicit JobEvents(File pipe) : pipe_(std::move(pipe)) {}

  void send(const Json& event);
  Observer observer(const Project& project, const std::atomic<bool>& cancelled);

 private:
  std::mutex mutex_;
  File pipe_;
};

using TextRows = std::vector<std::vector<std::optional<std::string>>>;

// Rows that are wider than `columns` get further ones, named by their positions.
Json rowsJson(std::vector<TableField> columns, const TextRows& rows, bool more, const Project& project);

}  // namespace drover
