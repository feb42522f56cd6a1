// Files that hold columns: Parquet and ORC.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/columnar/nested_column.h"
#include "engine/storage/storage.h"
#include "schema/table_layout.h"

namespace drover {

// One thread's view of a file. What is wrong with the file is thrown as a Fault::Data error that names it.
class ColumnFile {
 public:
  struct Rows {
    uint64_t first = 0, count = 0;
  };

  virtual ~ColumnFile() = default;
  virtual const std::vector<TableField>& fields() const = 0;

  // The number of rows in each of the runs that can be read apart.
  virtual std::vector<uint64_t> runs() = 0;

  // Starts reading these fields, which ascend: of whole runs, or else of all rows.
  virtual void select(const std::vector<size_t>& fields, std::optional<Rows> rows) = 0;

  // Gives a column for each selected field, valid until the next call, and at most kBatchRows rows: 0 at the end.
  virtual size_t read(std::vector<NestedColumn>& columns, Arena& arena) = 0;
};

// Writes one whole file of rows that have the pigType() of each field. Threads call it side by side.
using ColumnFileWriter = std::function<void(const Path& file, std::span<const Batch> batches)>;

struct ColumnFormat {
  std::string_view ending;
  std::string_view compressionProperty;
  std::unique_ptr<ColumnFile> (*open)(const Path& file, Context& context);
  // Without a compression's name, it uses Snappy. An unknown name is a Fault::Definition error.
  ColumnFileWriter (*writer)(const std::vector<TableField>& fields, std::string_view compression, Context& context);
  // Where opening is slow: several files as one, without runs, or null unless their columns are all alike.
  std::unique_ptr<ColumnFile> (*openAlike)(std::span<const Path> files, Context& context) = nullptr;
};

extern const ColumnFormat kParquetFormat, kOrcFormat;

// The fields, and the members of structs, are found by name in each file. One that a file lacks is null.
std::unique_ptr<Source> scanColumnFiles(const ColumnFormat& format, const std::vector<Path>& files,
                                        const std::vector<TableField>& fields, const std::vector<ScanColumn>& columns,
                                        Context& context);

// The rows are converted to the fields' types, by position. Without `compression`, the format's property names it.
std::unique_ptr<Sink> writeColumnFiles(const ColumnFormat& format, const StoreRequest& request,
                                       const std::vector<TableField>& fields, std::string_view compression,
                                       Context& context);

}  // namespace drover
