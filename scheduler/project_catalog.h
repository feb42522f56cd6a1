// A project's views as tables, for commands that read them or write into them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/runtime/context.h"
#include "engine/tables/catalog.h"
#include "views/pattern.h"

namespace drover {

// The engine's settings for this project: its root, zone, mounts and memory, and all cores.
Settings engineSettings(const Project& project);

// New files for one partition of a view that has neither a transformation nor a `location`.
struct StagedPartition {
  Values values;        // one for each of the view's parameters
  Path folder;          // from ProjectCatalog::stage, filled
  bool append = false;  // the files that are there stay; new ones are renamed to follow them
};

// While one exists, no partition is replaced: keep it for a statement or a script, not for a session.
class ProjectCatalog : public Catalog {
 public:
  explicit ProjectCatalog(std::shared_ptr<const Project> project);
  ~ProjectCatalog() override;

  std::vector<std::string> tableNames() override;
  std::optional<Table> findTable(std::string_view name) override;  // throws the mistakes of a broken view
  Table select(const Selection& selection);                        // with only these partitions

  // A new empty folder on the warehouse's file system. Unless it is published, it goes with this catalog.
  Path stage();

  // Publishes all or, after a crash, completes all. The view may be of a project that was loaded later than ours.
  void publish(const View& view, const std::vector<StagedPartition>& writes);

  // Removes what was published into the selection, and its earlier versions. Files at a `location` are never touched.
  void remove(const Selection& selection);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace drover
