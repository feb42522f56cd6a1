// What can be known of views' tables and scripts before they are built. As a catalog it has tables without rows.
#pragma once

#include <memory>
#include <vector>

#include "transformations/transformer.h"
#include "views/project.h"

namespace drover {

struct SampleJob {
  BoundScript script;
  JobSetup setup;  // its catalog is the survey
};

class Survey : public Catalog {
 public:
  explicit Survey(std::shared_ptr<const Project> project);
  ~Survey() override;

  std::vector<std::string> tableNames() override;
  std::optional<Table> findTable(std::string_view name) override;

  // Declared or, failing that, as its script stores them or its data has them. Partition fields are not among them.
  TableLayout layoutOf(const View& view);
  std::vector<TableField> columnsOf(const View& view);  // with the partition fields

  // A view's transformation with these values, or made-up ones. With `text`, that replaces its script.
  SampleJob jobOf(const View& view, const std::optional<Values>& values = {},
                  const std::optional<std::string>& text = {});

  // The views whose data a script reads by this absolute path or glob.
  std::vector<const View*> viewsAt(const Path& path);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace drover
