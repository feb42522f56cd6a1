// A project's views as tables, for commands that read them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/runtime/context.h"
#include "engine/tables/catalog.h"
#include "scheduler/state/lock.h"
#include "views/pattern.h"

namespace drover {

// The engine's settings for this project: its root, zone, mounts and memory, and all cores.
Settings engineSettings(const Project& project);

// While one exists, no partition is replaced: keep it for a statement or a script, not for a session.
class ProjectCatalog : public Catalog {
 public:
  explicit ProjectCatalog(std::shared_ptr<const Project> project, const Patience& patience = {});
  ~ProjectCatalog() override;

  std::vector<std::string> tableNames() override;
  std::optional<Table> findTable(std::string_view name) override;  // throws the mistakes of a broken view
  Table select(const Selection& selection);                        // with only these partitions

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace drover
