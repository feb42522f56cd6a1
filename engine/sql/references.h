// Finds the tables and files that a statement reads, and the conditions that all rows it takes of a table must meet.
// It works on tokens, so it needs no database and takes every statement that DuckDB does.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/sql/tokens.h"

namespace drover::sql {

struct RowFilter {
  TokenSpan condition;                           // a whole WHERE clause
  std::string alias;                             // by which it knows the table
  bool afterOuterJoin = false;                   // it may be given nulls in place of a row
  std::optional<std::set<std::string>> columns;  // through a subquery: those that are passed on as they are
};

struct TableReference {
  std::string name;  // as written: "table" or "db.table"
  Span span;
  std::vector<RowFilter> filters;
};

// The tokens must outlive these.
struct References {
  std::vector<TableReference> tables;  // not the names that WITH defines
  std::vector<TokenSpan> files;        // each an expression for a path or glob, or a list of them
};

References findReferences(TokenSpan statement);

struct WithClause {
  struct Definition {
    std::string name;  // in lower case
    bool renamesColumns = false;
    TokenSpan body;
    size_t end = 0;
  };
  bool recursive = false;
  std::vector<Definition> definitions;
};

// Nothing if no such clause starts at this token.
std::optional<WithClause> readWithClause(TokenSpan tokens, size_t at);

bool startsQuery(TokenSpan tokens);
bool isPathCall(TokenSpan tokens, size_t at);  // of npath or matchpath

}  // namespace drover::sql
