// Walks the records of a delimited file in order, before anything is known about its columns.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/context.h"

namespace drover {
struct BlockOrigin;
}

namespace drover::importing {

struct Dialect {
  enum class Quotes { AtStart, Anywhere, None };

  char delimiter = ',';
  Quotes quotes = Quotes::AtStart;
};

// Valid until the next one is read.
struct Record {
  struct Cell {
    std::string_view text;  // without the spaces around it, unless it is quoted
    bool quoted = false;
  };

  std::vector<Cell> cells;
  bool padded = false;  // spaces were taken off
  const BlockOrigin* origin = nullptr;
  size_t line = 0;  // in its block

  bool isBlank() const;
  std::string place() const;  // "data.csv:12"
};

// Until `visit` gives false. Text that is not UTF-8, and a quote that stays open, throw a Fault::Data error.
void forEachRecord(const Path& file, const Dialect& dialect, Context& context,
                   const std::function<bool(const Record&)>& visit);

}  // namespace drover::importing
