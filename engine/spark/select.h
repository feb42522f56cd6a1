// A SELECT that is still being put together, so that a script's steps need few views.
#pragma once

#include <string>
#include <vector>

namespace drover::spark {

struct Select {
  std::string from;                 // a view
  std::vector<std::string> values;  // for each column, an expression over that view's
  std::vector<std::string> names;
  std::vector<std::string> conditions;
  std::vector<std::string> order;

  static Select all(std::string view, std::vector<std::string> columns);

  bool isPlain() const;        // each value is a column
  std::string list() const;    // what follows SELECT
  std::string source() const;  // FROM and WHERE
  std::string text() const;
};

// Columns' names, made distinct and safe.
std::vector<std::string> distinctNames(const std::vector<std::string>& wanted);

// Spark has no rows without columns, so those get one of this name.
constexpr const char* kStandInColumn = "present";

}  // namespace drover::spark
