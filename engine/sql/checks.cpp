#include "engine/sql/checks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "diagnostics/error.h"
#include "diagnostics/suggest.h"
#include "engine/duckdb/database.h"
#include "engine/tables/table_loader.h"

namespace drover {
namespace {

constexpr size_t kExamples = 5;
constexpr size_t kLongestValue = 200;

// Whole or not at all: masking would not know a piece of a secret.
std::string shown(std::string_view value) {
  return value.size() <= kLongestValue ? std::string(value) : fmt::format("({} bytes)", value.size());
}

class CatalogWithThis : public Catalog {
 public:
  CatalogWithThis(const Table& staged, Catalog* others) : staged_(staged), others_(others) {}

  std::vector<std::string> tableNames() override {
    return others_ ? others_->tableNames() : std::vector<std::string>();
  }
  std::optional<Table> findTable(std::string_view name) override {
    if (canonicalTableName(name) == "default.this") return staged_;
    return others_ ? others_->findTable(name) : std::nullopt;
  }

 private:
  const Table& staged_;
  Catalog* others_;
};

// Counts rows, and keeps the first few as text.
class Tally : public RowReceiver {
 public:
  void begin(const std::vector<TableField>& columns) override {
    names_ = fieldNames(columns);
    rows = 0;
    examples.clear();
  }

  bool row(std::span<const Cell> cells) override {
    if (rows++ >= kExamples || names_.empty()) return true;
    std::vector<std::string> values;
    for (size_t i = 0; i < cells.size(); ++i)
      values.push_back(fmt::format("{}={}", names_[i], shown(cells[i].value_or("null"))));
    examples.push_back(fmt::format("{}", fmt::join(values, ", ")));
    return true;
  }

  uint64_t rows = 0;
  std::vector<std::string> examples;

 private:
  std::vector<std::string> names_;
};

std::string violationsQuery(const DataCheck& check, const Table& staged) {
  std::vector<std::string> columns;
  for (const std::string& name : check.columns) {
    if (!staged.layout.fields.empty() && !findField(allFields(staged), name)) {
      throw Error(Fault::Definition, fmt::format("table {} has no field '{}'", staged.name, name), check.span,
                  didYouMean(name, fieldNames(allFields(staged))));
    }
    columns.push_back(duck::quoteName(name));
  }
  if (check.kind == DataCheck::Kind::NotNull) {
    return fmt::format("SELECT * FROM this WHERE {} IS NULL", fmt::join(columns, " IS NULL OR "));
  }
  return fmt::format("SELECT {0}, count(*) AS \"rows\" FROM this GROUP BY {0} HAVING count(*) > 1 ORDER BY ALL",
                     fmt::join(columns, ", "));
}

std::optional<Diagnostic> checkRowCount(const DataCheck& check, const Table& staged, const JobSetup& setup) {
  if (check.rows == 0) return std::nullopt;
  Context context(setup.settings, setup.observer);
  const auto source = makeTableLoader(staged, context)->open({});
  const auto reader = source->reader();
  uint64_t rows = 0;
  Arena arena;
  Batch batch;
  while (rows < check.rows && reader->nextSplit()) {
    for (; reader->read(batch, arena); arena.reset()) rows += batch.rows;
  }
  if (rows >= check.rows) return std::nullopt;
  return Diagnostic{fmt::format("the check minRows failed: {} rows, where it asks for {}", rows, check.rows),
                    check.span};
}

std::optional<Diagnostic> checkByQuery(const DataCheck& check, const Table& staged, const JobSetup& setup,
                                       SqlRunner& runner) {
  const bool isOwn = check.kind == DataCheck::Kind::Sql;
  Tally tally;
  try {
    runner.run(isOwn ? check.query : SqlScript{makeSource("", violationsQuery(check, staged))}, setup, &tally);
  } catch (const Error& error) {
    if (isOwn) throw;
    throw Error(error.fault(), error.what(), check.span, error.diagnostics().front().hint);
  }
  if (tally.rows == 0) return std::nullopt;

  const auto columns = fmt::format("{}", fmt::join(check.columns, ", "));
  const char* plural = tally.rows == 1 ? "" : "s";
  std::string message = fmt::format("the check sql failed: its query gave {} row{}", tally.rows, plural);
  if (check.kind == DataCheck::Kind::NotNull) {
    message = fmt::format("the check notNull failed: {} row{} with a null in {}", tally.rows, plural, columns);
  } else if (check.kind == DataCheck::Kind::Unique) {
    message = fmt::format("the check unique failed: {} repeated value{} of {}", tally.rows, plural, columns);
  }
  return Diagnostic{message, check.span, fmt::format("{}", fmt::join(tally.examples, "\n  "))};
}

}  // namespace

void runChecks(const std::vector<DataCheck>& checks, const Table& staged, const JobSetup& jobSetup, SqlRunner& runner) {
  CatalogWithThis catalog(staged, jobSetup.catalog);
  const JobSetup setup{.settings = jobSetup.settings, .observer = jobSetup.observer, .catalog = &catalog};
  std::vector<Diagnostic> failures;
  for (const DataCheck& check : checks) {
    auto failure = check.kind == DataCheck::Kind::MinRows ? checkRowCount(check, staged, setup)
                                                          : checkByQuery(check, staged, setup, runner);
    if (failure) failures.push_back(std::move(*failure));
  }
  if (!failures.empty()) throw Error(Fault::Data, std::move(failures));
}

}  // namespace drover
