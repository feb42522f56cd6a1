#include "app/editor/scripts.h"

#include <fmt/format.h>

#include <unordered_map>

#include "app/editor/answers.h"
#include "engine/pig/outline.h"
#include "engine/plan/describe.h"
#include "engine/plan/walk.h"
#include "transformations/scripts.h"

namespace drover {
namespace {

constexpr size_t kLongestDetail = 400;

struct Checked {
  std::vector<Diagnostic> mistakes;
  Json::Array aliases;
  Json::Array plan;

  size_t addStep(const std::string& title, const std::string& detail, Json::Array inputs, const Project& project) {
    plan.push_back(Json::object(
        {{"title", title}, {"detail", project.mask(detail).substr(0, kLongestDetail)}, {"inputs", inputs}}));
    return plan.size() - 1;
  }
};

Json pigFields(const Type& row) {
  Json::Array fields;
  for (const auto& field : row.fields()) {
    const auto name = field.name.empty() ? fmt::format("${}", fields.size()) : field.name;
    fields.push_back(Json::object({{"name", name}, {"type", field.type.describe()}}));
  }
  return fields;
}

Checked checkPig(const BoundScript& script, const JobSetup& setup, const Project& project) {
  PigRunner runner;
  const auto outline = runner.outline(pigScriptOf(script), setup);
  Checked checked{outline.errors};
  checked.mistakes.insert(checked.mistakes.end(), outline.warnings.begin(), outline.warnings.end());
  for (const auto& name : outline.parameters)
    checked.mistakes.push_back({"the parameter $" + name + " has no value", {}, "give it one with %default"});
  std::vector<NodePtr> roots;
  for (const auto& alias : outline.aliases) {
    checked.aliases.push_back(Json::object(
        {{"name", alias.name}, {"line", alias.span ? alias.span.line() : 1}, {"fields", pigFields(alias.row)}}));
    roots.push_back(alias.node);
  }
  for (const auto& store : outline.stores) roots.push_back(store.node);

  std::unordered_map<const Node*, size_t> steps;
  for (const auto& node : inputsFirst(roots)) {
    Json::Array inputs;
    for (const auto& sources : {node->inputs, scalarsOf(*node)}) {
      for (const auto& source : sources) inputs.emplace_back(steps.at(source.get()));
    }
    steps[node.get()] = checked.addStep(node->alias, describeStep(*node), inputs, project);
  }
  for (const auto& store : outline.stores) {
    checked.addStep("STORE", store.call.name, Json::Array(1, steps.at(store.node.get())), project);
  }
  return checked;
}

// One operator of DuckDB's plan, after its inputs.
size_t addOperator(Checked& checked, const Json& step, const Project& project) {
  Json::Array inputs;
  for (const auto& child : step["children"].items()) inputs.emplace_back(addOperator(checked, child, project));
  std::string detail;
  for (const auto& [key, value] : step["extra_info"].members()) {
    auto text = value.text();
    std::erase_if(text, [](char c) { return c == '"' || c == '\\'; });
    detail += fmt::format("{}: {}\n", key, text);
  }
  return checked.addStep(step["name"].string(), detail, inputs, project);
}

Checked checkSql(const BoundScript& script, const JobSetup& setup, const Project& project) {
  Checked checked;
  SqlRunner runner;
  try {
    runner.inspect(sqlScriptOf(script), setup);
  } catch (const Error& error) {
    return {error.diagnostics()};
  }
  try {
    const auto sketch = runner.sketch(sqlScriptOf(script), setup);
    if (sketch.planJson.empty()) return checked;
    checked.aliases.push_back(Json::object({{"name", "result"}, {"line", 1}, {"fields", fieldsJson(sketch.columns)}}));
    const auto plan = Json::parse(sketch.planJson);
    for (const auto& root : plan.items()) addOperator(checked, root, project);
  } catch (const Error&) {
    checked.plan.clear();  // the query may need a table that the script has yet to make, which is no mistake
  }
  return checked;
}

class ResultSender : public RowCollector {
 public:
  ResultSender(size_t limit, const Project& project, JobEvents& events)
      : RowCollector(limit), project_(project), events_(events) {}
  void end() override { events_.send(Json::object().set("result", rowsJson(columns, rows, more, project_))); }

 private:
  const Project& project_;
  JobEvents& events_;
};

}  // namespace

Json checkScript(const BoundScript& script, const JobSetup& setup, const Project& project) {
  auto checked = (script.kind == Transformation::Kind::Pig ? checkPig : checkSql)(script, setup, project);
  // A mistake in an imported file has no place in the editor's text.
  for (auto& mistake : checked.mistakes) {
    if (!mistake.span || mistake.span.source->name == script.source->name || mistake.span.calledFrom) continue;
    mistake.message = std::exchange(mistake.span, {}).place() + ": " + mistake.message;
  }
  return Json::object({{"diagnostics", diagnosticsJson(checked.mistakes, project)},
                       {"aliases", checked.aliases},
                       {"plan", checked.plan}});
}

Json illustrateScript(const BoundScript& script, const JobSetup& setup, const Project& project,
                      const std::string& alias) {
  if (script.kind != Transformation::Kind::Pig) throw Error(Fault::Definition, "only a Pig script can be illustrated");
  Json::Array steps;
  for (const auto& step : PigRunner().illustrate(pigScriptOf(script), setup, alias)) {
    TextRows rows;
    for (const auto& row : step.rows) rows.emplace_back(row.begin(), row.end());
    auto& shown = steps.emplace_back(rowsJson({}, rows, false, project)).set("alias", step.alias);
    if (!step.row.isOpen()) shown.set("columns", pigFields(step.row));
  }
  return Json::object({{"steps", steps}});
}

void runScript(const BoundScript& script, const JobSetup& setup, const Project& project, size_t limit,
               JobEvents& events) {
  ResultSender results(limit, project, events);
  if (script.kind == Transformation::Kind::Pig) {
    PigRunner().run(pigScriptOf(script), setup, &results);
  } else {
    SqlRunner().run(sqlScriptOf(script), setup, &results);
  }
}

}  // namespace drover
