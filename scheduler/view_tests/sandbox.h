// A folder that stands in for the project's root in one test. It holds the code, and the test's rows in place of data.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "scheduler/planning/inspector.h"
#include "scheduler/view_tests/rows.h"
#include "views/pattern.h"
#include "views/view_tests.h"

namespace drover {

class Sandbox : public Catalog {
 public:
  Sandbox(const Path& folder, const ViewBinding& real, Inspector& inspector, Context& context, int64_t now);

  void addCode(const Reads& reads);  // the script's imports and functions, and the view's `inputs`
  void addData(const ViewTest& test);

  ViewBinding binding();  // with paths into the sandbox

  std::vector<std::string> tableNames() override;
  std::optional<Table> findTable(std::string_view name) override;

 private:
  struct Partition {
    std::vector<Row> rows;
    std::optional<std::string> text;
  };
  struct Data {
    std::vector<TableField> fields;
    std::map<std::string, Partition> partitions;  // by key
  };

  static std::string inside(const std::string& location);  // from the sandbox, for one from the project's root
  std::string locationOf(const View& view, const std::string& key) const;
  std::vector<Selection> selectionsOf(const View& view) const;
  Selection selectionNamed(const Yaml& given) const;
  std::string keyOfRow(const Yaml& row, const Selection& selection) const;
  void addRows(const Yaml& given);
  void write(const View& view, const std::string& key, const Partition& partition);
  std::vector<std::string> keysIn(const View& view, const std::vector<Selection>& selections);

  const ViewBinding& real_;
  Inspector& inspector_;
  int64_t now_;
  Project project_;  // without views
  Context& context_;
  std::map<const View*, Data> data_;
};

}  // namespace drover
