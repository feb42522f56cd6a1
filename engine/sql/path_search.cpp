#include "engine/sql/path_search.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "engine/sql/references.h"
#include "engine/sql/results.h"

namespace drover::sql {
namespace {

std::string tableName(size_t number) { return fmt::format("\"#npath{}\"", number); }

// The call that ends first, and so holds no other.
std::optional<size_t> firstCall(TokenSpan tokens) {
  std::optional<size_t> found;
  for (size_t at = 0, end = tokens.size(); at < end; ++at) {
    if (!isPathCall(tokens, at)) continue;
    found = at;
    end = skipToken(tokens, at + 1);
  }
  return found;
}

// Of each WITH around `place`, from the outside in: the definitions that come before it.
std::vector<TokenSpan> withClausesAround(TokenSpan tokens, size_t place) {
  std::vector<TokenSpan> clauses;
  for (size_t at = 0; at < place;) {
    if (const auto with = readWithClause(tokens, at)) {
      size_t end = at;
      for (const auto& definition : with->definitions) end = definition.end <= place ? definition.end : end;
      if (end > at) clauses.push_back(tokens.subspan(at, end - at));
    }
    const size_t next = skipToken(tokens, at);
    at = next > place ? at + 1 : next;
  }
  return clauses;
}

Tokens under(const std::vector<TokenSpan>& withClauses, TokenSpan query) {
  SqlBuilder sql(spanOf(query));
  for (const TokenSpan clause : withClauses) sql << clause << "SELECT * FROM (";
  sql << query << std::string(withClauses.size(), ')');
  return std::move(sql.tokens);
}

// For a query whose first columns are the keys.
void appendOrder(const PathCall& call, SqlBuilder& sql) {
  if (!call.keys.empty() || !call.order.empty()) sql << "ORDER BY";
  for (size_t i = 0; i < call.keys.size(); ++i) sql << fmt::format("{},", i + 1);
  sql << call.order;
  if (sql.tokens.back().is(",")) sql.tokens.pop_back();
}

void appendKeys(const PathCall& call, SqlBuilder& sql) {
  for (size_t i = 0; i < call.keys.size(); ++i) sql << call.keys[i] << fmt::format("AS \"#key{}\",", i);
}

void appendConditions(const PathCall& call, SqlBuilder& sql) {
  for (size_t i = 0; i < call.conditions.size(); ++i) sql << call.conditions[i] << fmt::format("AS \"#holds{}\",", i);
}

std::string aliasOf(const PathCall& call) { return call.alias.empty() ? "" : duck::quoteName(call.alias); }

// The keys, the conditions and the needed columns of the input, in the order of the search.
Tokens sortedInput(const PathCall& call, const std::vector<std::string>& columns, const std::set<size_t>& needed) {
  SqlBuilder sql(call.span);
  appendKeys(call, sql << "SELECT");
  appendConditions(call, sql);
  for (const size_t i : needed) sql << fmt::format("{} AS \"#column{}\",", duck::quoteName(columns[i]), i);
  appendOrder(call, sql << "FROM" << call.input);
  return std::move(sql.tokens);
}

bool onlyLooksAhead(const PathCall& call, const PathSelect& select) {
  const auto isOnce = [](const PathPattern::Step& step) { return step.repeat == PathPattern::Repeat::Once; };
  return !call.pattern.skipsAhead && select.windows.empty() && std::ranges::all_of(call.pattern.steps, isOnce);
}

// The starting rows of a pattern of fixed length. DuckDB sorts each partition by itself, which is twice as quick.
Tokens lookAhead(const PathCall& call) {
  SqlBuilder sql(call.span);
  appendKeys(call, sql << "SELECT");
  appendConditions(call,
                   sql << fmt::format("*, {} AS {} FROM (SELECT", call.pattern.steps.size(), PathSelect::kLength));
  sql << "* FROM" << call.input << ")" << aliasOf(call) << "WINDOW \"#ahead\" AS (";
  for (const TokenSpan& key : call.keys) sql << (&key == call.keys.data() ? "PARTITION BY" : ",") << key;
  sql << (call.order.empty() ? "" : "ORDER BY") << call.order << ") QUALIFY";
  for (const auto& [ahead, step] : std::views::enumerate(call.pattern.steps)) {
    sql << fmt::format("{} lead(\"#holds{}\", {}) OVER \"#ahead\"", ahead > 0 ? "AND" : "", step.condition, ahead);
  }
  appendOrder(call, sql);
  return std::move(sql.tokens);
}

// `rows` has the input's columns, "#position" and the matcher's numbers.
Tokens selectMatches(const PathCall& call, const PathSelect& select, TokenSpan rows) {
  const std::string alias = aliasOf(call);
  const auto length = PathSelect::kLength;
  SqlBuilder sql(call.span);
  sql << "(SELECT" << select.list << "FROM (";
  if (select.windows.empty())
    return std::move((sql << rows << fmt::format(") {} WHERE {} > 0)", alias, length)).tokens);

  sql << "SELECT *";
  for (const Tokens& window : select.windows) sql << "," << window;
  sql << "FROM (" << rows << fmt::format(") {} WHERE {} > {}", alias, length, kOutsidePaths)
      << fmt::format("WINDOW {} AS (ORDER BY \"#position\" ROWS BETWEEN CURRENT ROW AND greatest({} - 1, 0) FOLLOWING)",
                     PathSelect::kWindow, length)
      << fmt::format(") {} WHERE {} > 0 ORDER BY \"#position\")", alias, length);
  return std::move(sql.tokens);
}

const uint8_t* booleans(duckdb_data_chunk chunk, size_t column) {
  return static_cast<const uint8_t*>(duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, column)));
}

}  // namespace

Tokens PathSearches::expand(TokenSpan statement, Purpose purpose) {
  Tokens tokens(statement.begin(), statement.end());
  while (const auto at = firstCall(tokens)) {
    const TokenSpan all = tokens;
    const PathCall call = readPathCall(insideOf(all, *at + 1), all[*at].span);
    SqlBuilder expanded(call.span);
    expanded << all.first(*at) << search(call, withClausesAround(all, *at), purpose)
             << all.subspan(skipToken(all, *at + 1));
    tokens = std::move(expanded.tokens);
  }
  return tokens;
}

void PathSearches::clear() {
  for (; tables_ > 0; --tables_) session_.execute(SqlBuilder({}) << "DROP TABLE IF EXISTS" << tableName(tables_));
  session_.engine().pathLengths.clear();
}

Tokens PathSearches::search(const PathCall& call, const std::vector<TokenSpan>& withClauses, Purpose purpose) {
  const std::vector<std::string> columns = checkInput(call, withClauses);
  const PathSelect select =
      rewritePathSelect(call.selectList, columns, [this](const std::string& name) { return isAggregate(name); });
  SqlBuilder rows(call.span);
  if (purpose == Purpose::Trace) {
    rows << fmt::format("SELECT *, 0 AS \"#position\", 0 AS {} FROM", PathSelect::kLength) << call.input;
    return selectMatches(call, select, rows);
  }

  if (onlyLooksAhead(call, select)) return selectMatches(call, select, lookAhead(call));

  const std::string table = tableName(++tables_);
  SqlBuilder sorted(call.span);
  sorted << sortedInput(call, columns, select.columns) << (purpose == Purpose::Run ? "" : "LIMIT 0");
  session_.execute(SqlBuilder(call.span) << "CREATE TEMP TABLE" << table << "AS" << under(withClauses, sorted));

  rows << "SELECT";
  for (const size_t i : select.columns) rows << fmt::format("\"#column{}\" AS {},", i, duck::quoteName(columns[i]));
  rows << fmt::format("rowid AS \"#position\", {} AS {} FROM {}", session_.engine().pathLengths.add(match(call, table)),
                      PathSelect::kLength, table);
  return selectMatches(call, select, rows);
}

// Gives the input's columns.
std::vector<std::string> PathSearches::checkInput(const PathCall& call, const std::vector<TokenSpan>& withClauses) {
  std::vector<TokenSpan> conditions = call.symbols;
  conditions.insert(conditions.end(), call.conditions.begin(), call.conditions.end());
  const auto describe = [&](SqlBuilder& select) {
    auto columns = session_.describe(under(withClauses, select << "FROM" << call.input));
    if (!columns) throw Error(Fault::Definition, "inside NPath, PIVOT must list its values", spanOf(call.input));
    return std::move(*columns);
  };

  std::vector<std::string> names;
  for (const ResultColumn& column : describe(SqlBuilder(call.span) << "SELECT *")) names.push_back(column.name);
  for (const TokenSpan condition : conditions) {
    const auto columns = describe(SqlBuilder(call.span) << "SELECT (" << condition << ")");
    if (duckdb_get_type_id(columns.front().type) != DUCKDB_TYPE_BOOLEAN && !condition.front().is("null")) {
      throw Error(Fault::Definition, "this condition is not boolean", spanOf(condition));
    }
  }
  return names;
}

std::vector<int32_t> PathSearches::match(const PathCall& call, const std::string& table) {
  std::vector<std::string> items;
  for (size_t i = 0; i < call.conditions.size(); ++i) items.push_back(fmt::format("\"#holds{}\"", i));
  std::string startsPartition = "false";
  for (size_t i = 0; i < call.keys.size(); ++i) {
    startsPartition += fmt::format(" OR \"#key{0}\" IS DISTINCT FROM lag(\"#key{0}\") OVER ()", i);
  }
  auto rows = session_.query(SqlBuilder(call.span)
                             << fmt::format("SELECT {}, {} FROM {}", fmt::join(items, ", "), startsPartition, table));

  std::vector<int32_t> lengths;
  std::vector<std::vector<uint8_t>> holds(call.conditions.size());
  while (const duck::Chunk chunk = rows.fetch()) {
    const std::span starts(booleans(chunk, holds.size()), duckdb_data_chunk_get_size(chunk));
    for (size_t from = 0, to = 0; from < starts.size(); from = to) {
      if (starts[from]) {
        matchPaths(call.pattern, holds, lengths);
        for (auto& values : holds) values.clear();
      }
      to = std::find(starts.begin() + from + 1, starts.end(), 1) - starts.begin();
      for (size_t i = 0; i < holds.size(); ++i)
        holds[i].insert(holds[i].end(), booleans(chunk, i) + from, booleans(chunk, i) + to);
    }
  }
  matchPaths(call.pattern, holds, lengths);
  return lengths;
}

bool PathSearches::isAggregate(const std::string& function) {
  if (!aggregates_) {
    SqlBuilder query({});
    query << "SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type = 'aggregate'";
    const RowCollector names = collectRows(session_, query, context_);
    aggregates_.emplace();
    for (const auto& row : names.rows) aggregates_->insert(*row[0]);
  }
  return aggregates_->contains(function);
}

}  // namespace drover::sql
