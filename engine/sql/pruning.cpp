#include "engine/sql/pruning.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/duckdb/vectors.h"
#include "engine/sql/results.h"
#include "engine/tables/table_loader.h"
#include "system/json.h"

namespace drover::sql {
namespace {

// With one of these, a condition may bind on the partitions alone and still mean something else than in the query.
constexpr std::string_view kUnsafeWords =
    "select from columns # random uuid uuidv4 uuidv7 gen_random_uuid nextval currval error user current_user "
    "session_user current_role current_schema current_catalog";

// The parts that AND joins.
void addConjuncts(TokenSpan condition, std::vector<TokenSpan>& conjuncts) {
  if (condition.empty()) return;
  if (condition[0].is("(") && skipToken(condition, 0) == condition.size() && !startsQuery(condition)) {
    return addConjuncts(insideOf(condition, 0), conjuncts);
  }
  std::vector<TokenSpan> parts;
  size_t start = 0;
  int openCases = 0;
  bool inBetween = false;
  for (size_t at = 0; (at = findOuter(condition, "and or between case end", at)) < condition.size(); ++at) {
    const Token& word = condition[at];
    openCases += word.is("case") - word.is("end");
    if (openCases > 0 || word.is("end")) continue;
    if (word.is("or")) return conjuncts.push_back(condition);
    if (!std::exchange(inBetween, word.is("between")) && word.is("and")) {
      parts.push_back(condition.subspan(start, at - start));
      start = at + 1;
    }
  }
  if (parts.empty()) return conjuncts.push_back(condition);
  parts.push_back(condition.subspan(start));
  for (const TokenSpan part : parts) addConjuncts(part, conjuncts);
}

bool concernsOnlyPartitions(TokenSpan conjunct, const Table& table, const RowFilter& filter) {
  bool concernsAny = false;
  for (size_t at = 0; at < conjunct.size(); ++at) {
    const Token& token = conjunct[at];
    if (token.isAnyOf(kUnsafeWords) || (token.is("*") && isAt(conjunct, at - 1, ". ("))) return false;
    if (!token.isName() || isAt(conjunct, at + 1, "( .")) continue;
    const std::string name = lowerCase(token.value());
    if (findField(table.partitionFields, name)) {
      if (filter.columns && !filter.columns->contains(name)) return false;
      concernsAny = true;
    } else if (equalsIgnoringCase(name, filter.alias) || findField(table.layout.fields, name)) {
      return false;
    }
  }
  return concernsAny;
}

// A row for each partition, and a last one of nulls.
std::string partitionRows(const Table& table) {
  std::string sql = fmt::format("SELECT unnest(range({})) AS \"#\"", table.partitions.size() + 1);
  for (size_t i = 0; i < table.partitionFields.size(); ++i) {
    std::vector<std::string> values;
    for (const TablePartition& partition : table.partitions) values.push_back(partition.values[i]);
    const TableField& field = table.partitionFields[i];
    sql += fmt::format(", CAST(unnest(from_json({}, '[\"VARCHAR\"]')) AS {}) AS {}",
                       duck::quoteText(Json(values).text()), duck::sqlType(field.type), duck::quoteName(field.name));
  }
  return sql;
}

// Clears `kept` for the partitions that the conjunct rules out.
void applyConjunct(TokenSpan conjunct, const RowFilter& filter, const std::string& partitions, std::vector<bool>& kept,
                   DatabaseSession& session, Context& context) {
  SqlBuilder query(spanOf(conjunct));
  query << fmt::format("SELECT \"#\" FROM ({}) {} WHERE", partitions, duck::quoteName(filter.alias)) << conjunct;
  std::vector<bool> passes(kept.size() + 1);
  try {
    for (const auto& row : collectRows(session, query, context).rows) passes[std::stoul(*row[0])] = true;
  } catch (const Error& error) {
    if (error.fault() == Fault::Cancelled) throw;
    return;  // it needs other tables, or has a mistake that the query itself will report
  }
  if (filter.afterOuterJoin && passes.back()) return;  // leaving rows out would make new ones that pass
  for (size_t i = 0; i < kept.size(); ++i) kept[i] = kept[i] && passes[i];
}

}  // namespace

std::vector<size_t> neededPartitions(const Table& table, const std::vector<const TableReference*>& references,
                                     DatabaseSession& session, Context& context) {
  const size_t count = table.partitions.size();
  std::vector<bool> needed(count);
  std::string partitions;
  for (const TableReference* reference : references) {
    std::vector<bool> kept(count, true);
    for (const RowFilter& filter : reference->filters) {
      std::vector<TokenSpan> conjuncts;
      addConjuncts(filter.condition, conjuncts);
      for (const TokenSpan conjunct : conjuncts) {
        if (count == 0 || !concernsOnlyPartitions(conjunct, table, filter)) continue;
        if (partitions.empty()) partitions = partitionRows(table);
        applyConjunct(conjunct, filter, partitions, kept, session, context);
      }
    }
    for (size_t i = 0; i < count; ++i) needed[i] = needed[i] || kept[i];
  }
  std::vector<size_t> indexes;
  for (size_t i = 0; i < count; ++i) {
    if (needed[i]) indexes.push_back(i);
  }
  return indexes;
}

}  // namespace drover::sql
