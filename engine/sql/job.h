// Checks and runs whole SQL scripts: queries in DuckDB's dialect, Hive's table statements and NPath.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/tables/job.h"
#include "engine/tables/text_rows.h"

namespace drover {

// What a `${name}` stands for.
struct SqlSubstitution {
  enum class Kind {
    Text,    // spliced as it is
    String,  // escaped inside a string literal, and a string literal elsewhere
    Number,
  };
  Kind kind = Kind::Text;
  std::string text;
};

struct SqlScript {
  std::shared_ptr<const SourceText> source;
  // Given what stands between the braces. It may throw an Error without a span. Without it, `${` is ordinary text.
  std::function<SqlSubstitution(std::string_view)> substitute;
};

// The facts that the text alone gives, which are all but `outputs`. It is quick: it does not start DuckDB. A name is in
// `tablesRead` whether or not there is such a table.
ScriptFacts outlineSql(const SqlScript& script, const Settings& settings);

struct ColumnOrigin {
  std::string table;
  std::string column;
  auto operator<=>(const ColumnOrigin&) const = default;
};

struct ColumnLineage {
  std::string name;
  std::vector<ColumnOrigin> origins;  // the columns that its values are computed from
};

// A query's result and plan.
struct QuerySketch {
  std::vector<TableField> columns;
  std::string planJson;  // DuckDB's; empty if there is no query, or its columns depend on data
};

// Keep one for many scripts: it holds on to DuckDB. Every call throws an Error that points into the script.
class SqlRunner {
 public:
  SqlRunner();
  ~SqlRunner();

  // Finds mistakes, and the outputs' layouts, without running anything.
  ScriptFacts inspect(const SqlScript& script, const JobSetup& setup);

  // With `rows`, each query's result (that of EXPLAIN, DESCRIBE and SHOW too) goes there. Without, the script's query
  // writes the setup's first output. Tables change only if the setup has an editor. Observer::cancelled stops it.
  JobReport run(const SqlScript& script, const JobSetup& setup, RowReceiver* rows = nullptr);

  // For each column of the script's last query.
  std::vector<ColumnLineage> lineage(const SqlScript& script, const JobSetup& setup);
  QuerySketch sketch(const SqlScript& script, const JobSetup& setup);  // of the same; it runs nothing either

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Runs a script piece by piece, as it is typed: temporary tables, macros and settings stay. `setup` must outlive it.
class SqlShell {
 public:
  explicit SqlShell(const JobSetup& setup);
  ~SqlShell();

  static bool isComplete(const std::string& text);  // it ends in a semicolon, or holds no statement
  void run(const SqlScript& script, RowReceiver& rows);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace drover
