// `graph`: the views and what they read, as text, DOT or Mermaid.
#include <fmt/format.h>

#include <map>

#include "app/cli/project/commands.h"
#include "system/json.h"
#include "views/pattern.h"

namespace drover {
namespace {

struct ByIndex {
  bool operator()(const View* a, const View* b) const { return a->index < b->index; }
};

using Drawing = std::map<const View*, std::vector<ViewEdge>, ByIndex>;  // each view with the edges into it

// The chosen views, and all that they need.
Drawing drawingOf(const std::vector<Selection>& selections, const std::vector<ViewEdge>& edges) {
  Drawing all, chosen;
  for (const auto& edge : edges) all[edge.to].push_back(edge);
  std::vector<const View*> pending(std::from_range, selections | std::views::transform(&Selection::view));
  while (!pending.empty()) {
    const View* view = pending.back();
    pending.pop_back();
    if (chosen.try_emplace(view, all[view]).second)
      pending.append_range(all[view] | std::views::transform(&ViewEdge::from));
  }
  return chosen;
}

std::string_view kindOf(const View& view) {
  if (view.transformation) return nameOf(view.transformation->kind);
  return view.producer ? "output" : "source";
}

std::string asText(const Drawing& drawing) {
  std::string out;
  for (const auto& [view, edges] : drawing) {
    out += fmt::format("{} ({})\n", view->name, kindOf(*view));
    for (const auto& edge : edges)
      out += fmt::format("  <- {}{}\n", edge.from->name, edge.listed ? "" : " (found in the script)");
  }
  return out;
}

// A view's name has no character that would need escaping here, or in Mermaid.
std::string asDot(const Drawing& drawing) {
  std::string out = "digraph views {\n  rankdir=LR;\n";
  for (const auto& [view, edges] : drawing) {
    out += fmt::format("  \"{}\" [shape={}];\n", view->name, view->isSource() ? "cylinder" : "box");
    for (const auto& edge : edges) {
      out += fmt::format("  \"{}\" -> \"{}\"{};\n", edge.from->name, view->name, edge.listed ? "" : " [style=dashed]");
    }
  }
  return out + "}\n";
}

std::string asMermaid(const Drawing& drawing) {
  std::string out = "flowchart LR\n";
  for (const View* view : std::views::keys(drawing)) {
    out += view->isSource() ? fmt::format("  v{}[(\"{}\")]\n", view->index, view->name)
                            : fmt::format("  v{}[\"{}\"]\n", view->index, view->name);
  }
  for (const auto& edge : drawing | std::views::values | std::views::join) {
    out += fmt::format("  v{} {} v{}\n", edge.from->index, edge.listed ? "-->" : "-.->", edge.to->index);
  }
  return out;
}

std::string asJson(const Drawing& drawing) {
  Json::Array views;
  for (const auto& [view, edges] : drawing) {
    std::vector<std::string> reads;
    for (const auto& edge : edges) reads.push_back(edge.from->name);
    views.push_back(Json::object({{"view", view->name}, {"kind", kindOf(*view)}, {"reads", reads}}));
  }
  return Json::object({{"views", std::move(views)}}).text() + "\n";
}

int drawGraph(Scheduler& scheduler, const Arguments& arguments, const Console& console) {
  const std::map<std::string, std::string (*)(const Drawing&)> formats{
      {"text", asText}, {"dot", asDot}, {"mermaid", asMermaid}, {"json", asJson}};
  const std::string name = arguments.has("--json") ? "json" : arguments.get("--format").value_or("text");
  if (!formats.contains(name)) {
    throw Error(Fault::Definition, fmt::format("unknown format '{}'", name), {},
                "the formats are text, dot, mermaid and json");
  }
  const auto project = scheduler.project();
  project->requireValid();
  const auto selections = parsePatterns(*project, arguments.all("PATTERN"), nowInMillis() / 1000);
  console.out(formats.at(name)(drawingOf(selections, scheduler.edges(project))));
  return 0;
}

}  // namespace

ProjectCommand graphCommand() {
  return {{"graph",
           "Draw views and what they read",
           "  drover graph sales/monthly\n  drover graph --format dot | dot -Tsvg > views.svg",
           {anyPatterns(), {"--format", "FORMAT", "text, dot, mermaid or json"}, varOption(), jsonOption()}},
          drawGraph};
}

}  // namespace drover
