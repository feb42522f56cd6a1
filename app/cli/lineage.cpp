// `drover lineage`
#include "app/lineage/lineage.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/cli/daemon.h"
#include "diagnostics/suggest.h"
#include "system/ascii.h"
#include "views/pattern.h"

namespace drover {
namespace {

using Edges = std::map<ColumnName, std::vector<ColumnName>>;

struct Wanted {
  const View* view;
  std::string column;  // empty: all
};

// A pattern or a table's name, with or without `.COLUMN`.
std::vector<Wanted> parseWanted(const Project& project, const std::string& text) {
  if (const auto* table = project.findTable(text)) return {{table}};
  const size_t dot = text.rfind('.');
  const auto name = text.substr(0, dot), column = dot == std::string::npos ? "" : text.substr(dot + 1);
  if (const auto* table = project.findTable(name)) return {{table, column}};
  std::vector<Wanted> wanted;
  for (const auto* view : viewsNamedBy(project, name).views) wanted.push_back({view, column});
  return wanted;
}

std::vector<ColumnName> columnsOf(const Wanted& wanted, const Lineage& lineage) {
  std::vector<ColumnName> found;
  std::vector<std::string> known;
  for (const auto& each : lineage.columns) {
    if (each.view != wanted.view->name) continue;
    known.push_back(each.column);
    if (wanted.column.empty() || equalsIgnoringCase(each.column, wanted.column)) found.push_back(each);
  }
  if (found.empty() && !wanted.column.empty()) {
    throw Error(Fault::Definition, fmt::format("{} has no column '{}'", wanted.view->name, wanted.column), {},
                didYouMean(wanted.column, known));
  }
  return found;
}

// What a column leads to is spelled out once for each root. Gives the columns that were reached.
std::set<ColumnName> drawTree(const ColumnName& root, const Edges& edges, std::string_view arrow, std::string& text) {
  std::set<ColumnName> seen;
  for (std::vector<std::pair<ColumnName, size_t>> todo = {{root, 0}}; !todo.empty();) {
    const auto [name, depth] = todo.back();
    todo.pop_back();
    const auto next = edges.find(name);
    const bool leadsOn = next != edges.end() && !next->second.empty(), isNew = seen.insert(name).second;
    text += fmt::format("{:{}}{}{}.{}{}\n", "", 2 * depth, depth > 0 ? arrow : "", name.view, name.column,
                        leadsOn && !isNew ? " (as above)" : "");
    if (!leadsOn || !isNew) continue;
    for (const auto& each : std::views::reverse(next->second)) todo.emplace_back(each, depth + 1);
  }
  return seen;
}

int showLineage(const Arguments& arguments) {
  Scheduler scheduler(projectOptions(arguments));
  const auto project = scheduler.project();
  project->requireValid();
  std::vector<Wanted> wanted;
  for (const auto& text : arguments.has("VIEW") ? arguments.all("VIEW") : std::vector<std::string>{"*"}) {
    std::ranges::move(parseWanted(*project, text), std::back_inserter(wanted));
  }
  std::vector<const View*> views;
  for (const auto& each : wanted) views.push_back(each.view);

  const bool downstream = arguments.has("--downstream");
  auto lineage = traceLineage(scheduler, views, downstream ? Direction::BothWays : Direction::Upstream);
  Edges readers;
  for (const auto& [column, sources] : lineage.from) {
    for (const auto& source : sources) readers[source].push_back(column);
  }
  std::string text;
  std::set<ColumnName> reached;
  for (const auto& each : wanted) {
    for (const auto& column : columnsOf(each, lineage)) {
      reached.merge(drawTree(column, downstream ? readers : lineage.from, downstream ? "-> " : "<- ", text));
    }
  }
  std::erase_if(lineage.columns, [&](const ColumnName& column) { return !reached.contains(column); });

  fmt::print("{}", arguments.has("--json") ? lineage.json().text() + "\n" : text);
  for (const auto& note : lineage.notes) fmt::print(stderr, "note: {}\n", note);
  return 0;
}

}  // namespace

Command lineageCommand() {
  return {"lineage",
          "Trace which columns each column is computed from",
          "  drover lineage chicago/revenue\n  drover lineage chicago/tickets.fine --downstream",
          {{"VIEW", "VIEW", "A view or a pattern, or one column as VIEW.COLUMN; by default, every view", true},
           {"--downstream", "", "Show what is computed from the columns instead"},
           {"--json", "", "Print each column with those that it is directly computed from"}},
          showLineage};
}

}  // namespace drover
