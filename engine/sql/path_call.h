// A call of NPath, in either spelling:
//
//   npath(INPUT partition by KEYS order by COLUMNS, 'PATTERN', 'NAME', CONDITION, .., 'SELECT LIST')
//   matchpath(on INPUT distribute by KEYS sort by COLUMNS arg1('PATTERN'), arg2('NAME'), arg3(CONDITION), ..)
#pragma once

#include <string>
#include <vector>

#include "engine/sql/path_matcher.h"
#include "engine/sql/tokens.h"

namespace drover::sql {

// It points into the tokens that it was read from.
struct PathCall {
  TokenSpan input;    // with its alias
  std::string alias;  // or the table's name; empty if it has neither
  std::vector<TokenSpan> keys;
  TokenSpan order;
  std::vector<TokenSpan> symbols;  // their conditions, used or not
  std::vector<Tokens> conditions;  // those that the pattern's steps count in; never null
  PathPattern pattern;
  Tokens selectList;
  Span span;
};

PathCall readPathCall(TokenSpan arguments, const Span& span);

}  // namespace drover::sql
