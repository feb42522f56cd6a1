// Loaders and storers: what stands after USING.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/context.h"
#include "engine/runtime/rows.h"
#include "engine/values/type.h"

namespace drover {

struct StorageCall {
  std::string name = "PigStorage";  // as written, with or without its package
  std::vector<std::string> arguments;
};

// One column that a scan is to produce.
struct ScanColumn {
  static constexpr int kWholeRow = -1;  // the row as an open tuple, however wide it is

  int field = 0;                      // past the end of a row, it is null
  Type type;                          // what the field is cast to
  std::string name;                   // for messages
  std::optional<std::string> mapKey;  // the field is a map: only this key's value, of `type`, is wanted
};

struct ScanRequest {
  std::vector<ScanColumn> columns;                // may be empty, and may name a field twice
  std::optional<std::vector<size_t>> partitions;  // only these of Loader::partitioning()
};

// Fields that have one value throughout each part of the data, so that a filter on them can skip parts.
struct Partitioning {
  std::vector<int> fields;
  std::vector<std::vector<Constant>> values;  // for each part, for each field
};

// A loader, bound to its location. It touches no file until asked.
class Loader {
 public:
  virtual ~Loader() = default;

  // The row type that the data or the loader's arguments declare. Otherwise an open tuple, whose member is Bytes if
  // the loader's fields are text, and Any if they have types of their own. Missing files declare nothing.
  virtual Type rowType() = 0;

  virtual bool looksUpMapKeys() const { return false; }  // whether ScanColumn::mapKey may be used
  virtual Partitioning partitioning() { return {}; }
  virtual std::unique_ptr<Source> open(const ScanRequest& request) = 0;
};

struct StoreRequest {
  Path folder;           // exists, and is empty; the caller publishes it
  std::string location;  // as the script wrote it: its ending may ask for compression
  Type row;              // see columnTypes()
  bool ordered = false;  // the visible files, in name order, must hold the rows in order
};

class Storer {
 public:
  virtual ~Storer() = default;
  virtual bool overwrites() const { return false; }
  virtual void check(const Type& /*row*/) const {}  // throws if such rows cannot be stored
  virtual std::unique_ptr<Sink> open(const StoreRequest& request) = 0;
};

// These throw a Fault::Definition error without a span for an unknown name or a bad argument. `location` is a
// comma-separated list of files, folders and globs. The context must outlive what they return.
std::shared_ptr<Loader> makeLoader(const StorageCall& call, const std::string& location, Context& context);
std::shared_ptr<Storer> makeStorer(const StorageCall& call, Context& context);

}  // namespace drover
