// Column lineage across a project's views, through their Pig plans and SQL. It reads no rows.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "scheduler/scheduler.h"
#include "system/json.h"

namespace drover {

struct ColumnName {
  std::string view;  // or "file:PATH", for a file that a script reads by itself
  std::string column;
  auto operator<=>(const ColumnName&) const = default;
};

struct Lineage {
  std::vector<ColumnName> columns;                     // each view's in their order
  std::map<ColumnName, std::vector<ColumnName>> from;  // what each is directly computed from
  std::vector<std::string> notes;                      // where the trail ends early, and why

  Json json() const;
};

enum class Direction { Upstream, BothWays };

// Of these views, of those that they come from and, both ways, of those that come from them.
Lineage traceLineage(Scheduler& scheduler, const std::vector<const View*>& views, Direction direction);

}  // namespace drover
