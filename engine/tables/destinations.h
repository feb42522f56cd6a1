// Where a job's rows go when they are not plain files: a view's partition, or a table.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/storage/storage.h"
#include "engine/tables/job.h"
#include "engine/tables/row_match.h"
#include "engine/tables/table_loader.h"

namespace drover {

// One STORE or INSERT, checked against what it writes to.
struct Destination {
  // The sink takes rows of the type that was bound, and is told whether they are ordered. It makes its own folders;
  // finishing it publishes a table's new rows, or completes the output's report.
  std::function<std::unique_ptr<Sink>(bool ordered)> open;

  // For a back end whose own processes write the files. It is either a view's partition, or a table.
  const JobOutput* output = nullptr;
  OutputReport* report = nullptr;
  std::optional<Table> table;
  std::function<std::unique_ptr<TableWrite>()> startWriting;
};

// Partition fields by name, as a statement lists them. One without a value takes it from the rows.
using PartitionSpec = std::vector<std::pair<std::string, std::optional<std::string>>>;

StaticValues staticValues(const Table& table, const PartitionSpec& spec);

// One for each run or inspection of a script. The setup and the context must outlive it, and it its destinations.
// Binding touches no file. Mistakes throw a Fault::Definition error without a span.
class Destinations {
 public:
  Destinations(const JobSetup& setup, Context& context);

  // Null for a STORE into an ordinary folder. `row` has its fields' names; `storer` is null for HCatStorer.
  std::shared_ptr<Destination> bind(const StorageCall& call, std::shared_ptr<Storer> storer,
                                    const std::string& location, const Type& row);

  // The table may be that of an output, which is then replaced whatever the mode.
  Destination bindTable(std::string_view name, const PartitionSpec& spec, WriteMode mode, const RowShape& shape);

  // The declared format wins over `format`, which is that of `storer` where there is one.
  Destination bindOutput(size_t index, const RowShape& shape, std::optional<TableFormat> format,
                         std::shared_ptr<Storer> storer = nullptr);

  std::optional<size_t> outputAt(const std::string& location) const;
  std::optional<size_t> outputNamed(std::string_view table) const;
  Table outputTable(size_t index) const;  // without data

  // For ScriptFacts::outputs, once every STORE is bound.
  std::vector<TableLayout> layouts() const;
  // For JobReport::outputs, once every sink is finished.
  const std::vector<OutputReport>& reports() const { return reports_; }

 private:
  const JobSetup& setup_;
  Context& context_;
  std::vector<OutputReport> reports_;
  std::vector<bool> bound_;
};

}  // namespace drover
