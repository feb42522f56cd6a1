// Tables in lines of text: the formats text, hive, csv and json.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/storage/io/part_files.h"
#include "engine/storage/tables/spellings.h"
#include "engine/storage/text/csv.h"
#include "engine/storage/text/field_scan.h"

namespace drover {

// The settings of text, hive or csv, with their defaults.
struct DelimitedLayout {
  explicit DelimitedLayout(const TableLayout& layout);

  Splitter splitter() const;
  bool spellsAsHive(const HiveType& type) const;

  std::vector<TableField> fields;
  TableFormat::Kind kind;
  char delimiter;
  std::optional<bool> header;
  std::string nullAs;
  std::optional<CsvDialect> csv;
  std::optional<HiveNesting> nesting;
};

std::unique_ptr<Source> scanDelimitedTable(std::vector<Path> files, const DelimitedLayout& layout,
                                           const std::vector<ScanColumn>& columns, Context& context);
std::unique_ptr<Source> scanJsonTable(std::vector<Path> files, const std::vector<TableField>& fields,
                                      const std::vector<ScanColumn>& columns, Context& context);

// These take the fields' pigRowType(), with timestamps as text.
RowFormat delimitedTableFormat(const DelimitedLayout& layout);
RowFormat jsonTableFormat(const std::vector<TableField>& fields);

std::string headerLine(const DelimitedLayout& layout);  // empty unless the layout has one

}  // namespace drover
