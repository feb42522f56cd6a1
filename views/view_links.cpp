#include "views/view_links.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "diagnostics/located.h"
#include "system/ascii.h"
#include "views/export_targets.h"
#include "views/partition.h"
#include "views/pattern.h"
#include "views/view_reader.h"

namespace drover {
namespace {

DependencyTerm readTerm(std::string_view text, const View& reader, const Parameter& parameter, const Project& project) {
  const auto parse = [&](std::string_view part) {
    return Template::parse(trimmed(part), reader, project.settings.vars);
  };
  if (parameter.type == ParameterType::String) {
    DependencyTerm term{parse(text)};
    for (auto& piece : term.first.pieces) {
      if (piece.kind == Piece::Kind::Text) piece.text = unescapeValue(piece.text);
    }
    return term;
  }
  const auto ends = splitPattern(text, "..");
  if (ends.size() > 2) throw Error(Fault::Definition, fmt::format("the range {} has more than two ends", text));
  return {parse(ends[0]), ends.size() == 2 ? std::optional(parse(ends[1])) : std::nullopt};
}

// Tries the target on made-up values, so that one that can never fit is a mistake now and not in some later build.
void tryOut(const Dependency::Target& target, const View& reader, const Project& project) {
  constexpr const char* kSamples[] = {"", "1", "2000-01-15T00", "2000-01-15", "2000-01"};
  Values values;
  for (const auto& parameter : reader.parameters) {
    if (parameter.type == ParameterType::String && parameter.values.empty()) return;
    values.push_back(parameter.values.empty() ? kSamples[static_cast<size_t>(parameter.type)] : parameter.values[0]);
  }
  selectionOf(target, values, project.settings.calendar, 0);
}

void linkDependency(Dependency& dependency, const View& reader, const Project& project) {
  const NamedViews named = viewsNamedBy(project, dependency.pattern);
  for (const View* view : named.views) {
    if (view->broken || (!named.byName && (view == &reader || view->producer == &reader))) continue;
    if (named.valueParts.size() > view->parameters.size()) {
      throw Error(Fault::Definition,
                  fmt::format("{} has {} parameter{}, but this pattern gives {}", view->name, view->parameters.size(),
                              view->parameters.size() == 1 ? "" : "s", named.valueParts.size()));
    }
    auto& target = dependency.targets.emplace_back(view);
    target.parts.resize(view->parameters.size());
    for (size_t i = 0; i < named.valueParts.size(); ++i) {
      if (named.valueParts[i] == "*") continue;
      for (const auto term : splitPattern(named.valueParts[i], ",")) {
        target.parts[i].push_back(readTerm(term, reader, view->parameters[i], project));
      }
    }
    tryOut(target, reader, project);
  }
}

void linkOutput(FurtherOutput& output, const View& producer, Project& project) {
  const NamedViews named = viewsNamedBy(project, output.viewName);
  if (named.views.size() != 1 || !named.valueParts.empty()) throw Error(Fault::Definition, "an output names one view");
  View& view = project.views[named.views[0]->index];
  output.view = &view;
  if (view.broken) return;
  if (view.transformation || view.location || view.producer) {
    throw Error(Fault::Definition, fmt::format("{} gets its data from elsewhere already", view.name), {},
                "an output is a view without a transformation or a location, which one view writes");
  }
  const auto same = [](const Parameter& a, const Parameter& b) { return a.name == b.name && a.type == b.type; };
  if (!std::ranges::equal(view.parameters, producer.parameters, same)) {
    throw Error(Fault::Definition, fmt::format("{} must have the same parameters as {}", view.name, producer.name));
  }
  view.producer = &producer;
}

void linkTable(const View& view, Project& project) {
  const auto [known, added] = project.tables.emplace(lowerCase(view.table), &view);
  if (added) return;
  throw Error(Fault::Definition,
              fmt::format("{} and {} are both the table {}", known->second->name, view.name, view.table),
              view.yaml()["table"].span(), "give one of them another `table`; letter case does not count");
}

// Whether the target is always an earlier (or later) partition, and whether going on that way comes to an end.
enum class Step { Level, Endless, Bounded };

Step stepOf(const Dependency::Target& target, const View& reader) {
  Step step = Step::Level;
  for (size_t i = 0; i < target.parts.size(); ++i) {
    for (const auto& term : target.parts[i]) {
      for (const Piece& piece : term.last.value_or(term.first).pieces) {
        const int64_t shift = piece.shift + piece.edgeShift;
        if (shift == 0) continue;
        for (const Parameter* parameter : {&target.view->parameters[i], &reader.parameters[piece.parameter]}) {
          if (!(shift < 0 ? parameter->from : parameter->to).empty() || !parameter->values.empty())
            return Step::Bounded;
        }
        step = Step::Endless;
      }
    }
  }
  return step;
}

struct Link {
  const View* view;
  const Span* span;
  Step step;
};

std::vector<Link> linksOf(const View& view) {
  std::vector<Link> links;
  if (view.producer) links.push_back({view.producer, &view.producer->transformation->span, Step::Level});
  for (const auto& dependency : view.dependencies) {
    for (const auto& target : dependency.targets) {
      const Step step = stepOf(target, view);
      if (step != Step::Bounded) links.push_back({target.view, &dependency.span, step});
    }
  }
  return links;
}

struct Visit {
  const View* view;
  std::vector<Link> links;  // the last is being followed
};

Error cycleError(std::span<const Visit> cycle) {
  std::vector<std::string_view> names;
  for (const auto& visit : cycle) names.push_back(visit.view->name);
  names.push_back(names.front());
  const bool endless = std::ranges::any_of(cycle, [](const Visit& v) { return v.links.back().step == Step::Endless; });
  return {Fault::Definition,
          fmt::format("{}: {}", endless ? "this chain of partitions never ends" : "dependency cycle",
                      fmt::join(names, " -> ")),
          *cycle.back().links.back().span,
          endless ? "give the parameter a `from`: earlier partitions load as empty" : ""};
}

void findCycles(Project& project) {
  enum class Mark : uint8_t { New, Open, Done };
  std::vector<Mark> marks(project.views.size());
  std::vector<Visit> path;
  const auto enter = [&](const View& view) {
    marks[view.index] = Mark::Open;
    path.push_back({&view, view.broken ? std::vector<Link>() : linksOf(view)});
  };
  for (const auto& start : project.views) {
    if (marks[start.index] == Mark::New) enter(start);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.links.empty()) {
        marks[visit.view->index] = Mark::Done;
        path.pop_back();
        continue;
      }
      const View& next = *visit.links.back().view;
      if (marks[next.index] == Mark::New) {
        enter(next);
        continue;
      }
      if (marks[next.index] == Mark::Open && !visit.view->broken) {
        addProblem(project, project.views[visit.view->index],
                   cycleError({std::ranges::find(path, &next, &Visit::view), path.end()}));
      }
      visit.links.pop_back();
    }
  }
}

}  // namespace

void addProblem(Project& project, View& view, const Error& error) {
  view.broken = true;
  project.problems.insert(project.problems.end(), error.diagnostics().begin(), error.diagnostics().end());
}

void linkViews(Project& project) {
  const auto forEachView = [&](const std::function<void(View&)>& link) {
    for (View& view : project.views) {
      try {
        link(view);
      } catch (const Error& error) {
        addProblem(project, view, error);
      }
    }
  };
  forEachView([&](View& view) { linkTable(view, project); });
  forEachView([&](View& view) {
    if (view.broken) return;
    for (auto& output : view.outputs) locatedAt(output.span, [&] { linkOutput(output, view, project); });
  });
  forEachView([&](View& view) {
    if (view.broken) return;
    if (view.isSource() && !view.checks.empty() && project.problems.empty()) {
      throw Error(Fault::Definition, "checks run on what a transformation writes, and this view has none",
                  view.checks[0].span, "check delivered data in a view that copies it");
    }
    for (auto& each : view.dependencies) locatedAt(each.span, [&] { linkDependency(each, view, project); });
  });
  findCycles(project);
  checkExportTargets(project);
}

}  // namespace drover
