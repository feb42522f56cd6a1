// Rows as text, for people: what `show`, `sql` and the web page display.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/context.h"
#include "engine/storage/storage.h"
#include "engine/tables/catalog.h"

namespace drover {

using Cell = std::optional<std::string_view>;  // absent: null

// Takes one result after another, on one thread. Rows of a table without declared fields vary in width.
class RowReceiver {
 public:
  virtual ~RowReceiver() = default;
  virtual void begin(const std::vector<TableField>& columns) = 0;
  virtual bool row(std::span<const Cell> cells) = 0;  // false: no more are wanted
  virtual void end() {}
};

// Keeps one page of the last result.
class RowCollector : public RowReceiver {
 public:
  explicit RowCollector(size_t limit, size_t offset = 0) : limit_(limit), offset_(offset) {}
  void begin(const std::vector<TableField>& fields) override;
  bool row(std::span<const Cell> cells) override;

  std::vector<TableField> columns;
  std::vector<std::vector<std::optional<std::string>>> rows;
  bool more = false;  // rows follow the page

 private:
  size_t limit_;
  size_t offset_;
  size_t seen_ = 0;
};

// Each of the fields, as sendRows and SQL take them.
std::vector<ScanColumn> columnsAsText(const std::vector<TableField>& fields);

enum class Nesting { Json, Pig };  // how arrays, maps and structs are spelled

// Gives one whole result. The source has a column for each field, with timestamps as text, or else one open tuple.
void sendRows(Source& source, const std::vector<TableField>& fields, Nesting nesting, Context& context,
              RowReceiver& receiver);

// Gives the rows of all the table's partitions in order, each with the values of its partition fields at the end.
void readTable(const Table& table, Context& context, RowReceiver& receiver);

}  // namespace drover
