#include "app/lineage/survey.h"

#include "scheduler/planning/inspector.h"
#include "scheduler/planning/location.h"
#include "scheduler/project_catalog.h"
#include "system/paths.h"
#include "views/partition.h"
#include "views/view_reader.h"

namespace drover {
namespace {

// `data/${day}` overlaps `data/trucks.csv` as a glob, but that is no day.
bool mayBeDelivery(const Project& project, const View& view, const Path& glob, const Path& path) {
  const auto depth = std::ranges::distance(glob);
  if (!view.location || view.parameters.empty() || isGlob(path.native()) || std::ranges::distance(path) < depth)
    return true;
  Path start;
  for (const auto& name : path | std::views::take(depth)) start /= name;
  return Location(project, view).parse(project.shortPath(start)).has_value();
}

}  // namespace

struct Survey::State {
  std::shared_ptr<const Project> project;
  int64_t now = nowInMillis() / 1000;
  Store store{project->settings.state, Store::Mode::Read};
  Watches watches{project->root, store};
  Inspector inspector{*project, watches, now};
  std::map<const View*, TableLayout> layouts;
  std::vector<Path> globs;  // of each view's data
};

Survey::Survey(std::shared_ptr<const Project> project) : state_(std::make_unique<State>(std::move(project))) {}

Survey::~Survey() = default;

std::vector<std::string> Survey::tableNames() {
  std::vector<std::string> names;
  for (const auto& view : state_->project->views) names.push_back(view.table);
  return names;
}

std::optional<Table> Survey::findTable(std::string_view name) {
  const auto* view = state_->project->findTable(name);
  return view ? std::optional(Table{view->table, layoutOf(*view), levelFields(*view)}) : std::nullopt;
}

TableLayout Survey::layoutOf(const View& view) {
  const auto [known, isNew] = state_->layouts.try_emplace(&view, view.layout);
  auto& layout = known->second;
  if (!isNew || !layout.fields.empty() || view.broken) return layout;
  if (const auto& writer = view.writer(); writer.transformation) {
    for (const auto& [output, stored] : std::views::zip(outputsOf(writer), state_->inspector.sample(writer).outputs)) {
      if (output.second == &view) layout = stored;
    }
  }
  if (layout.fields.empty()) layout = ProjectCatalog(state_->project).findTable(view.table)->layout;
  return layout;
}

std::vector<TableField> Survey::columnsOf(const View& view) {
  auto columns = layoutOf(view).fields;
  columns.append_range(levelFields(view));
  return columns;
}

SampleJob Survey::jobOf(const View& view, const std::optional<Values>& values, const std::optional<std::string>& text) {
  const auto& project = *state_->project;
  auto edited = view;
  if (text) {
    auto& transformation = *edited.transformation;
    transformation.script = makeSource(transformation.script->name, *text);
    transformation.references = referencesOf(*text, view, project.settings.vars);
  }
  const auto binding = ViewBinding::standIn(
      project, edited, values ? *values : sampleValues(view, project.settings.calendar, state_->now), state_->now);
  SampleJob job{binding.script(), binding.setup()};
  job.setup.catalog = this;
  return job;
}

std::vector<const View*> Survey::viewsAt(const Path& path) {
  const auto& project = *state_->project;
  if (state_->globs.empty()) {
    for (const auto& view : project.views) state_->globs.push_back(project.root / Location(project, view).globOfAll());
  }
  std::vector<const View*> views;
  for (const auto& view : project.views) {
    if (mayOverlap(state_->globs[view.index], path) && mayBeDelivery(project, view, state_->globs[view.index], path))
      views.push_back(&view);
  }
  return views;
}

}  // namespace drover
