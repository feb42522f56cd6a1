// NPath's select list, rewritten so that the matched rows are gathered only where it asks for them as such.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "engine/sql/tokens.h"

namespace drover::sql {

struct PathSelect {
  static constexpr std::string_view kLength = "\"#length\"";  // a column: the number of rows in the match
  static constexpr std::string_view kWindow = "\"#path\"";    // a window whose frame is those rows

  Tokens list;                  // in terms of the starting row, kLength, and the names that `windows` give
  std::vector<Tokens> windows;  // each "f(..) OVER kWindow AS name"
  std::set<size_t> columns;     // those of the input that either needs
};

PathSelect rewritePathSelect(TokenSpan list, const std::vector<std::string>& columns,
                             const std::function<bool(const std::string&)>& isAggregate);

}  // namespace drover::sql
