// A project's tables for scripts that run outside the scheduler: they read any view, and change those that have no
// transformation.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "scheduler/project_catalog.h"

namespace drover {

// From the first look at a table until `release`, no other command replaces a partition, except at a commit.
class ProjectTables : public Catalog, public TableEditor {
 public:
  explicit ProjectTables(ProjectOptions options, Patience patience = {});

  const Project& project();

  // For a shell, around the wait for a statement. Definitions are read afresh after it.
  void release();
  void resume();  // holds the data again if any was read: a Pig alias outlives its statement

  std::vector<std::string> tableNames() override;
  std::optional<Table> findTable(std::string_view name) override;
  void willRead(const Path& path) override;

  std::unique_ptr<TableWrite> create(const TableDefinition& definition) override;
  void checkWritable(const Table& table) override;
  std::unique_ptr<TableWrite> write(const Table& table, WriteMode mode) override;
  void drop(const Table& table) override;

 private:
  class Write;

  ProjectCatalog& catalog();
  const View& sourceView(std::string_view table);
  const View* replacedBy(const View& view, bool replaces);
  void remove(const View& view);
  void change(bool removesFiles, const std::function<void()>& work);

  ProjectOptions options_;
  Patience patience_;
  std::shared_ptr<const Project> project_;  // null until it is needed
  std::optional<ProjectCatalog> catalog_;
  bool hasRead_ = false;
};

}  // namespace drover
