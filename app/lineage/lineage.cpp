#include "app/lineage/lineage.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/lineage/plan_lineage.h"
#include "app/lineage/survey.h"
#include "engine/pig/outline.h"
#include "engine/storage/locations.h"
#include "engine/tables/table_loader.h"
#include "system/ascii.h"
#include "transformations/scripts.h"
#include "views/partition.h"

namespace drover {
namespace {

constexpr std::string_view kFile = "file:";

using Origins = std::vector<std::set<ColumnOrigin>>;  // for each stored field

Json columnJson(const ColumnName& name) { return Json::object({{"view", name.view}, {"column", name.column}}); }

class ViewTracer {
 public:
  explicit ViewTracer(const std::shared_ptr<const Project>& project) : project_(*project), survey_(project) {}

  // Adds the view's columns, and gives the views that they come from.
  std::set<const View*> trace(const View& view, Lineage& lineage) {
    Origins origins;
    if (const auto& transformation = view.writer().transformation) {
      try {
        origins = originsOf(view, transformation->kind);
      } catch (const Error& error) {
        lineage.notes.push_back(project_.mask(fmt::format("{} is not traced: {}", view.name, error.what())));
      }
    }

    auto fields = survey_.layoutOf(view).fields;
    if (!fields.empty()) origins.resize(fields.size());  // rows may carry partition fields after those
    while (fields.size() < origins.size()) fields.push_back({fmt::format("${}", fields.size())});
    fields.append_range(levelFields(view));
    origins.resize(fields.size());

    std::set<const View*> sources;
    for (const auto& [field, from] : std::views::zip(fields, origins)) {
      auto& edges = lineage.from[lineage.columns.emplace_back(view.name, field.name)];
      for (const auto& origin : from) {
        const auto* source = project_.findTable(origin.table);
        edges.push_back({source ? source->name : project_.mask(origin.table),
                         source ? spelling(*source, origin.column) : origin.column});
        if (source) sources.insert(source);
      }
    }
    return sources;
  }

 private:
  Origins originsOf(const View& view, Transformation::Kind kind) {
    if (kind != Transformation::Kind::Pig && kind != Transformation::Kind::Sql) {
      throw Error(Fault::Definition, fmt::format("it is a {} view", nameOf(kind)));
    }
    const auto job = survey_.jobOf(view.writer());
    const auto& output = *std::ranges::find(job.setup.outputs, view.table, &JobOutput::table);
    if (kind == Transformation::Kind::Pig) return pigOrigins(job, output);
    if (view.producer) throw Error(Fault::Definition, "it is a further output of a sql view");
    Origins origins;
    for (const auto& column : sql_.lineage(sqlScriptOf(job.script), job.setup))
      origins.emplace_back(column.origins.begin(), column.origins.end());
    return origins;
  }

  Origins pigOrigins(const SampleJob& job, const JobOutput& output) {
    const auto outline = pig_.outline(pigScriptOf(job.script), job.setup);
    if (!outline.errors.empty()) throw Error(Fault::Definition, outline.errors);
    const auto store = std::ranges::find_if(outline.stores, [&](const PigOutline::Store& each) {
      return isHCatStorer(each.call.name) ? canonicalTableName(each.location) == canonicalTableName(output.table)
                                          : resolveLocation(each.location, job.setup.settings) == output.folder;
    });
    if (store == outline.stores.end())
      throw Error(Fault::Definition, "no STORE writes it, or a LOAD without a schema has no data yet");
    return tracePlan(store->node, store->row,
                     [&](const step::Load& load) { return loadedBy(load, job.setup.settings); });
  }

  std::vector<LoadedTable> loadedBy(const step::Load& load, const Settings& settings) {
    const auto named = [](const View& view, const std::vector<TableField>& fields) {
      LoadedTable table{view.table};
      for (const auto& field : fields) table.fields.push_back(field.name);
      return table;
    };
    if (const auto* view = isHCatLoader(load.call.name) ? project_.findTable(load.location) : nullptr) {
      return {named(*view, survey_.columnsOf(*view))};
    }
    std::vector<LoadedTable> tables;
    for (const auto& location : splitLocations(load.location)) {
      const auto path = resolveLocation(location, settings);
      const auto views = survey_.viewsAt(path);
      for (const auto* view : views) tables.push_back(named(*view, survey_.layoutOf(*view).fields));
      if (views.empty()) tables.push_back({std::string(kFile) + project_.shortPath(path)});
    }
    return tables;
  }

  std::string spelling(const View& view, const std::string& column) {
    for (const auto& field : survey_.columnsOf(view)) {
      if (equalsIgnoringCase(field.name, column)) return field.name;
    }
    return column;
  }

  const Project& project_;
  Survey survey_;
  PigRunner pig_;
  SqlRunner sql_;
};

}  // namespace

Json Lineage::json() const {
  Json::Array items;
  for (const auto& column : columns) {
    Json::Array sources;
    if (const auto found = from.find(column); found != from.end())
      std::ranges::transform(found->second, std::back_inserter(sources), columnJson);
    items.push_back(columnJson(column).set("from", sources));
  }
  return Json::object({{"columns", items}, {"notes", notes}});
}

Lineage traceLineage(Scheduler& scheduler, const std::vector<const View*>& views, Direction direction) {
  const auto project = scheduler.project();
  std::vector<const View*> todo;
  std::set<const View*> seen;
  const auto add = [&](const View* view) {
    if (seen.insert(view).second) todo.push_back(view);
  };
  std::ranges::for_each(views, add);
  if (direction == Direction::BothWays) {
    std::vector<std::vector<const View*>> readers(project->views.size());
    for (const auto& edge : scheduler.edges(project)) readers[edge.from->index].push_back(edge.to);
    for (size_t at = 0; at < todo.size(); ++at) std::ranges::for_each(readers[todo[at]->index], add);
  }

  Lineage lineage;
  ViewTracer tracer(project);
  for (size_t at = 0; at < todo.size(); ++at) std::ranges::for_each(tracer.trace(*todo[at], lineage), add);
  // Columns of files, and of views without declared fields, are known only from their readers.
  for (size_t at = 0; at < lineage.columns.size(); ++at) {
    for (const auto& source : lineage.from.at(lineage.columns[at])) {
      if (lineage.from.try_emplace(source).second) lineage.columns.push_back(source);
    }
  }
  return lineage;
}

}  // namespace drover
