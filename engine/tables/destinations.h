// Where a job's rows go when they are not plain files: a view's partition, or a table through HCatStorer.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/storage/storage.h"
#include "engine/tables/job.h"

namespace drover {

bool isHCatStorer(std::string_view name);  // under either package name, or none

// One STORE, checked against what it writes to.
class Destination {
 public:
  virtual ~Destination() = default;

  // The sink takes rows of the type that was bound. It makes its own folders; finishing it publishes a table's new
  // rows, or completes the output's report.
  virtual std::unique_ptr<Sink> open(bool ordered) = 0;
};

// One for each run or inspection of a script. The setup and the context must outlive it, and it its destinations.
class Destinations {
 public:
  Destinations(const JobSetup& setup, Context& context);

  // Null for a STORE into an ordinary folder. It touches no file. Mistakes throw a Fault::Definition error without a
  // span. `row` has its fields' names; `storer` is makeStorer(call), or null for HCatStorer.
  std::shared_ptr<Destination> bind(const StorageCall& call, std::shared_ptr<Storer> storer,
                                    const std::string& location, const Type& row);

  // For ScriptFacts::outputs, once every STORE is bound.
  std::vector<TableLayout> layouts() const;
  // For JobReport::outputs, once every sink is finished.
  const std::vector<OutputReport>& reports() const { return reports_; }

 private:
  const JobSetup& setup_;
  Context& context_;
  std::vector<OutputReport> reports_;
};

}  // namespace drover
