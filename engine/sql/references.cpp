#include "engine/sql/references.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <ranges>

namespace drover::sql {
namespace {

constexpr std::string_view kClauseWords =
    "select where group having order limit offset fetch qualify window union except intersect returning";
constexpr std::string_view kJoinWords =
    "join inner left right full cross natural asof positional semi anti on using pivot unpivot tablesample";
// With these, a filter further out may not be applied to the table's rows first.
constexpr std::string_view kOpaqueJoins = "asof positional semi anti pivot unpivot sample tablesample";
constexpr std::string_view kOpaqueSelects =
    "over limit offset fetch qualify rollup cube grouping distinct union except intersect replace rename exclude "
    "columns with";

bool readsFiles(const Token& function) {
  const std::string name = lowerCase(function.value());
  return name.starts_with("read_") || name.starts_with("parquet_") || name == "glob" || name == "sniff_csv";
}

// What these read is known only as they run, so it could be neither a dependency nor shown to DuckDB.
void refuseHiddenTables(const Token& function) {
  const std::string name = lowerCase(function.value());
  if (name != "query" && name != "query_table" && name != "json_execute_serialized_sql") return;
  throw Error(Fault::Definition, fmt::format("{}() is not supported", name), function.span,
              "name the table itself after FROM");
}

bool namesFile(const Token& token) {
  return token.kind == Token::Kind::String || token.text.find_first_of("./") != std::string::npos;
}

// The columns that `SELECT list` passes on unchanged from the table `alias`; absent for all of them.
std::optional<std::set<std::string>> passedColumns(TokenSpan list, const std::string& alias) {
  std::set<std::string> passed, taken;
  for (TokenSpan item : splitOuter(list, ",")) {
    if (item.size() == 3 && equalsIgnoringCase(item[0].value(), alias) && item[1].is(".")) item = item.last(1);
    if (item.size() == 1 && item[0].is("*") && taken.empty()) return std::nullopt;
    const std::string name = lowerCase(item.back().value());
    if (taken.insert(name).second && item.size() == 1 && item[0].isName()) passed.insert(name);
  }
  return passed;
}

class Finder {
 public:
  References run(TokenSpan statement) {
    keep(walk(statement, false));
    return std::move(found_);
  }

 private:
  // A table in a FROM clause, or seen through subqueries that only filter and project.
  struct Input {
    TableReference table;
    std::string alias;
    std::optional<std::set<std::string>> columns;
  };

  struct NamedQuery {
    std::string name;
    std::optional<Input> input;
    bool used = false;
  };

  // One SELECT.
  struct Block {
    std::vector<Input> inputs;
    size_t sources = 0;
    bool outerJoin = false;
    bool opaque = false;
    TokenSpan where;
  };

  void keep(std::optional<Input> input) {
    if (input) found_.tables.push_back(std::move(input->table));
  }

  // Gives the query's only table if filters on the query hold for it. The caller must keep() that in the end.
  std::optional<Input> walk(TokenSpan tokens, bool inFrom) {
    const size_t outerNames = names_.size();
    Block block;
    size_t at = 0;
    if (inFrom) at = readSource(tokens, 0, block);
    for (size_t queryStart = 0; at < tokens.size();) {
      const Token& token = tokens[at];
      if (token.opens()) {
        const bool hasOwnFrom = isAt(tokens, at - 1, "extract trim substring overlay");
        hasOwnFrom ? walkBrackets(insideOf(tokens, at)) : keep(walk(insideOf(tokens, at), false));
        at = skipToken(tokens, at);
      } else if (isAt(tokens, at - 1, ". as") && !token.isAnyOf("select from with pivot unpivot")) {
        ++at;
      } else if (const auto with = readWithClause(tokens, at)) {
        define(*with);
        at = queryStart = with->definitions.back().end;
      } else if (startsSource(tokens, at, inFrom)) {
        inFrom = true;
        at = readSource(tokens, at + 1, block);
      } else if (at == queryStart && token.isAnyOf("pivot unpivot table describe summarize copy")) {
        block.opaque = true;
        at = readSource(tokens, at + 1, block);
      } else {
        noteWord(tokens, at++, inFrom, block);
      }
    }
    auto input = finish(block, tokens);
    for (; names_.size() > outerNames; names_.pop_back()) {
      if (!names_.back().used) keep(std::move(names_.back().input));
    }
    return input;
  }

  void walkBrackets(TokenSpan tokens) {
    for (size_t at = 0; at < tokens.size(); at = skipToken(tokens, at)) {
      if (tokens[at].opens()) keep(walk(tokens.subspan(at, skipToken(tokens, at) - at), false));
    }
  }

  static bool startsSource(TokenSpan tokens, size_t at, bool inFrom) {
    if (tokens[at].is("from")) return !isAt(tokens, at - 1, "distinct") || !isAt(tokens, at - 2, "is not");
    return inFrom && tokens[at].isAnyOf("join ,");
  }

  void noteWord(TokenSpan tokens, size_t at, bool& inFrom, Block& block) {
    const Token& token = tokens[at];
    block.outerJoin |= inFrom && token.isAnyOf("left right full");
    block.opaque |= token.isAnyOf(kOpaqueJoins);
    if (!token.isAnyOf(kClauseWords)) return;
    inFrom = false;
    if (token.is("where")) block.where = tokens.subspan(at + 1, findOuter(tokens, kClauseWords, at + 1) - at - 1);
    if (token.isAnyOf("union except intersect")) {
      finish(block, {});
      block = {};
    }
  }

  std::optional<Input> finish(Block& block, TokenSpan query) {
    for (Input& input : block.inputs) {
      if (block.where.empty() || block.opaque) break;
      input.table.filters.push_back({block.where, input.alias, block.outerJoin, input.columns});
    }
    if (block.sources != 1 || block.inputs.empty() || block.opaque || !isAt(query, 0, "select") ||
        containsAnyOf(query, kOpaqueSelects)) {
      for (Input& input : block.inputs) keep(std::move(input));
      return std::nullopt;
    }
    Input input = std::move(block.inputs.front());
    if (auto passed = passedColumns(query.subspan(1, findOuter(query, "from") - 1), input.alias)) {
      std::erase_if(*passed, [&](const std::string& name) { return input.columns && !input.columns->contains(name); });
      input.columns = std::move(passed);
    }
    return input;
  }

  void define(const WithClause& with) {
    for (const auto& definition : with.definitions) {
      if (with.recursive) names_.push_back({definition.name});
      auto input = walk(definition.body, false);
      if (definition.renamesColumns) keep(std::exchange(input, std::nullopt));
      names_.push_back({definition.name, std::move(input)});
    }
  }

  // Reads one table, file, call or subquery with its alias, and gives the position after it.
  size_t readSource(TokenSpan tokens, size_t at, Block& block) {
    std::string alias;
    if (isAt(tokens, at + 1, ":")) {
      alias = tokens[at].value();
      at += 2;
    }
    if (isAt(tokens, at, "lateral")) ++at;
    if (at >= tokens.size() || isAt(tokens, at, "select from with values")) return at;

    ++block.sources;
    std::optional<Input> input;
    if (tokens[at].is("(")) {
      input = walk(insideOf(tokens, at), !startsQuery(insideOf(tokens, at)));
      if (input) input->alias = "unnamed_subquery";
      at = skipToken(tokens, at);
    } else if (tokens[at].isName() && isAt(tokens, at + 1, "(")) {
      readCall(tokens, at);
      at = skipToken(tokens, at + 1);
    } else if (namesFile(tokens[at])) {
      found_.files.push_back(tokens.subspan(at++, 1));
    } else if (tokens[at].isName()) {
      input = readName(tokens, at);
    }

    if (isAt(tokens, at, "as")) ++at;
    if (at < tokens.size() && tokens[at].isName() && !isAt(tokens, at, kClauseWords) && !isAt(tokens, at, kJoinWords)) {
      alias = tokens[at++].value();
      if (isAt(tokens, at, "(")) keep(std::exchange(input, std::nullopt));  // its columns get other names
    }
    if (input && !alias.empty()) input->alias = alias;
    if (input) block.inputs.push_back(std::move(*input));
    return at;
  }

  std::optional<Input> readName(TokenSpan tokens, size_t& at) {
    const size_t start = at;
    std::string name = tokens[at++].value();
    for (; isAt(tokens, at, ".") && at + 1 < tokens.size(); at += 2) name += "." + tokens[at + 1].value();
    if (isAt(tokens, at, "(")) refuseHiddenTables(tokens[at - 1]);
    for (NamedQuery& named : std::views::reverse(names_)) {
      if (!equalsIgnoringCase(named.name, name)) continue;
      named.used = true;
      if (named.input) named.input->alias = name;
      return named.input;
    }
    return Input{{name, spanOf(tokens.subspan(start, at - start))}, tokens[at - 1].value()};
  }

  void readCall(TokenSpan tokens, size_t at) {
    refuseHiddenTables(tokens[at]);
    TokenSpan arguments = insideOf(tokens, at + 1);
    if (isPathCall(tokens, at)) {
      Block block;
      arguments = arguments.subspan(readSource(arguments, isAt(arguments, 0, "on") ? 1 : 0, block));
      finish(block, {});
    } else if (readsFiles(tokens[at]) && !arguments.empty()) {
      found_.files.push_back(arguments.first(findOuter(arguments, ",")));
    }
    keep(walk(arguments, false));
  }

  References found_;
  std::deque<NamedQuery> names_;  // those in scope, the innermost last
};

}  // namespace

References findReferences(TokenSpan statement) { return Finder().run(statement); }

std::optional<WithClause> readWithClause(TokenSpan tokens, size_t at) {
  if (!isAt(tokens, at++, "with")) return std::nullopt;
  WithClause with{isAt(tokens, at, "recursive")};
  if (with.recursive) ++at;
  while (at < tokens.size() && tokens[at].isName()) {
    WithClause::Definition definition{lowerCase(tokens[at++].value())};
    definition.renamesColumns = isAt(tokens, at, "(");
    while (isAt(tokens, at, "( using key")) at = skipToken(tokens, at);
    if (!isAt(tokens, at++, "as")) break;
    while (isAt(tokens, at, "not materialized")) ++at;
    if (!isAt(tokens, at, "(")) break;
    definition.body = insideOf(tokens, at);
    at = definition.end = skipToken(tokens, at);
    with.definitions.push_back(std::move(definition));
    if (!isAt(tokens, at++, ",")) break;
  }
  return with.definitions.empty() ? std::nullopt : std::optional(std::move(with));
}

bool startsQuery(TokenSpan tokens) {
  size_t at = 0;
  while (isAt(tokens, at, "(")) ++at;
  // In "((SELECT ..) a JOIN b)", the outer brackets hold a join.
  if (at > 0 && findOuter(tokens, "join") < findOuter(tokens, "union except intersect")) return false;
  return isAt(tokens, at, "select with from values pivot unpivot table describe summarize");
}

bool isPathCall(TokenSpan tokens, size_t at) {
  return isAt(tokens, at, "npath matchpath") && isAt(tokens, at + 1, "(") && isAt(tokens, at - 1, "from join , ( on");
}

}  // namespace drover::sql
