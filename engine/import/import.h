// Makes a table of a data file, as people and spreadsheets save them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/context.h"
#include "engine/tables/catalog.h"

namespace drover {

enum class DateOrder { DayFirst, MonthFirst };

// What is absent is found out from the file.
struct ImportOptions {
  Path file;
  std::vector<std::string> columns;  // "name" or "name:type", one for each column
  std::string encoding;              // as iconv names it; empty: UTF-8
  std::optional<std::string> delimiter;
  std::optional<bool> header;
  std::optional<char> decimalMark;
  std::optional<DateOrder> dateOrder;
  bool replaces = false;  // a table of the same name
};

struct ImportPreview {
  TableLayout layout;
  std::vector<std::vector<std::optional<std::string>>> rows;  // the first few, as the table has them
  uint64_t rowCount = 0;
  std::vector<std::string> notes;  // what was left out, respelled, or left as text and why
};

// Both read the whole file. What cannot be read in exactly one way throws an Error that names the line and the option.
ImportPreview previewImport(const ImportOptions& options, Context& context);
ImportPreview importFile(const ImportOptions& options, const std::string& table, const std::string& description,
                         TableEditor& editor, Context& context);

}  // namespace drover
