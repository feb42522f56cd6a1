#include "scheduler/planning/binding.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "diagnostics/located.h"
#include "scheduler/planning/location.h"
#include "scheduler/state/digest.h"
#include "system/paths.h"
#include "system/replace.h"
#include "views/partition.h"
#include "views/pattern.h"
#include "views/view_reader.h"

namespace drover {
namespace {

using Language = Transformation::Kind;

PartialValues singleValuesOf(const Selection& selection) {
  PartialValues values;
  for (const auto& [set, parameter] : std::views::zip(selection.parts, selection.view->parameters)) {
    const bool single = set.strings.size() + set.ranges.size() == 1 &&
                        (set.ranges.empty() || set.ranges[0].first == set.ranges[0].last);
    values.push_back(single ? std::optional(set.list(parameter.type)[0]) : std::nullopt);
  }
  return values;
}

std::string valueOf(const Piece& piece, const ViewBinding& binding) {
  switch (piece.kind) {
    case Piece::Kind::Text: return piece.text;
    case Piece::Kind::Parameter: return piece.render(binding.values, binding.project.settings.calendar);
    case Piece::Kind::RunId: return binding.runId;
    case Piece::Kind::RunTime: return instantText(binding.runTime);
    case Piece::Kind::Secret: {
      std::string secret = environmentValue(piece.text);
      // Digits are at home in a string and as a number.
      return binding.isStandIn ? std::to_string(100'000'000 + hashBytes(piece.text).low.value % 900'000'000) : secret;
    }
    case Piece::Kind::Path: break;
  }
  std::vector<std::string> paths = binding.paths.at(piece.text);
  if (binding.view.transformation->kind == Language::Shell) {  // which may change its directory
    for (auto& path : paths) path = binding.project.root / path;
  }
  return fmt::to_string(fmt::join(paths, ","));
}

bool isSplicedAsText(const Template& text) {
  return std::ranges::all_of(text.pieces, [](const Piece& piece) {
    return piece.kind == Piece::Kind::Text ||
           (piece.kind == Piece::Kind::Parameter && piece.type != ParameterType::String);
  });
}

// A setting such as `country == '${country}'` is a piece of script: the value must not end its literal.
bool quotesAValue(const Template& text) {
  bool quoted = false;
  for (const auto& piece : text.pieces) {
    if (piece.kind != Piece::Kind::Text && quoted) return true;
    if (piece.kind == Piece::Kind::Text) quoted ^= std::ranges::count(piece.text, '\'') % 2;
  }
  return false;
}

void bindSetting(BoundScript& script, const std::string& name, const Template& text, const ViewBinding& binding) {
  script.values.erase(name);
  script.parameters.erase(name);
  std::erase(script.numbers, name);
  if (script.kind == Language::Shell || (!isSplicedAsText(text) && !quotesAValue(text))) {
    script.values[name] = binding.render(text);
    return;
  }
  script.parameters[name] = text.render([&](const Piece& piece) {
    const std::string value = valueOf(piece, binding);
    if (script.kind == Language::Sql) return replaceAll(value, "'", "''");
    return replaceAll(replaceAll(replaceAll(value, "\\", "\\u005C"), "'", "\\u0027"), "$", "\\u0024");
  });
}

void bindValue(BoundScript& script, const std::string& name, const Template& text, const ViewBinding& binding) {
  script.values[name] = binding.render(text);
  if (text.pieces.size() == 1 && text.pieces[0].type == ParameterType::Int) script.numbers.push_back(name);
}

BoundScript bindNames(Language kind, std::shared_ptr<const SourceText> source, const References& references,
                      const ViewBinding& binding) {
  const View& view = binding.view;
  const Path& file = view.transformation->scriptFile;
  BoundScript script{kind, std::move(source),
                     (file.empty() ? binding.project.root / view.file->source->name : file).parent_path()};
  for (const auto& [name, value] : binding.project.settings.vars) {
    if (!value.contains("${secret.")) {
      script.parameters[name] = value;
      continue;
    }
    try {
      (kind == Language::Shell ? script.parameters : script.values)[name] =
          binding.render(Template::parseReference(name, View(), binding.project.settings.vars));
    } catch (const Error&) {
      if (script.source->text.contains(name)) throw;  // a secret that is not set matters only where it is used
    }
  }
  for (const auto& level : view.levels) {
    script.parameters.erase(level.field.name);
    bindValue(script, level.field.name, level.value, binding);
  }
  for (const auto& [name, paths] : binding.paths) {
    if (kind == Language::Shell && name == "this") continue;
    bindValue(script, kind == Language::Shell ? name : name + ".fullPath", {{{Piece::Kind::Path, name}}}, binding);
  }
  for (const auto& [name, text] : references) {
    if (script.values.contains(name) || script.parameters.contains(name)) continue;
    const bool isText = std::ranges::all_of(text.pieces, [](const Piece& p) { return p.kind == Piece::Kind::Text; });
    isText ? void(script.parameters[name] = binding.render(text)) : bindValue(script, name, text, binding);
  }
  return script;
}

// One glob for each path of the dependency that it names.
void addLocations(const Template& text, const ViewBinding& binding, std::vector<std::string>& locations) {
  const auto list = std::ranges::find(text.pieces, Piece::Kind::Path, &Piece::kind);
  for (const auto& path : list == text.pieces.end() ? std::vector<std::string>(1) : binding.paths.at(list->text)) {
    locations.push_back(text.render([&](const Piece& piece) {
      if (piece.kind == Piece::Kind::Parameter)
        return valueInGlob(piece, binding.values, binding.project.settings.calendar);
      return &piece == std::to_address(list) ? path : valueOf(piece, binding);
    }));
  }
}

}  // namespace

ViewBinding ViewBinding::standIn(const Project& project, const View& view, Values values, int64_t now) {
  ViewBinding binding{project, view, std::move(values)};
  binding.isStandIn = true;
  for (const auto& [name, output] : outputsOf(view)) {
    binding.paths[name] = {
        fmt::format("{}/.drover/staging/{}.output", project.shortPath(project.settings.warehouse), name)};
  }
  for (const auto& dependency : view.dependencies) {
    auto& paths = binding.paths[dependency.name];
    for (const auto& target : dependency.targets) {
      const auto selection = locatedAt(
          dependency.span, [&] { return selectionOf(target, binding.values, project.settings.calendar, now); });
      paths.push_back(Location(project, *target.view).glob(singleValuesOf(selection)));
    }
  }
  return binding;
}

std::string ViewBinding::render(const Template& text) const {
  return text.render([&](const Piece& piece) { return valueOf(piece, *this); });
}

BoundScript ViewBinding::script() const {
  const Transformation& transformation = *view.transformation;
  return locatedAt(transformation.span, [&] {
    BoundScript script = bindNames(transformation.kind, transformation.script, transformation.references, *this);
    for (const auto& [name, text] : transformation.settings) bindSetting(script, name, text, *this);
    for (const auto& from : transformation.from) addLocations(from.value, *this, script.locations);
    return script;
  });
}

BoundScript ViewBinding::query(const Check& check) const {
  return locatedAt(check.span, [&] { return bindNames(Language::Sql, check.query, check.references, *this); });
}

JobSetup ViewBinding::setup() const {
  const Transformation& transformation = *view.transformation;
  JobSetup setup{{.directory = project.root, .mounts = project.settings.mounts}};
  setup.settings.zone = Zone::parse(project.settings.timezone).value_or(Zone());
  setup.engine = view.engine.empty() ? project.settings.engine : view.engine;
  if (transformation.kind != Language::Shell) {
    for (const auto& [name, text] : transformation.settings) setup.settings.properties[name] = render(text);
  }
  for (const auto& [name, output] : outputsOf(view)) {
    setup.outputs.push_back({project.root / paths.at(name).front(), output->table, output->layout, levelFields(*output),
                             levelValues(*output, values, project.settings.calendar)});
  }
  return setup;
}

std::vector<std::pair<Path, Span>> ViewBinding::deletions() const {
  std::vector<std::pair<Path, Span>> all;
  for (const auto& [text, span] : view.transformation->dirsToDelete) {
    const std::string location = text.render([&](const Piece& piece) {
      return piece.kind == Piece::Kind::Parameter ? valueInPath(piece, values, project.settings.calendar)
                                                  : valueOf(piece, *this);
    });
    const Path path = normalPath(project.root / locatedAt(span, [&] { return shortLocation(project, location); }));
    const auto isOurs = [&](const auto& output) {
      return isWithin(path, project.root / paths.at(output.first).front());
    };
    if (std::ranges::none_of(outputsOf(view), isOurs)) all.emplace_back(path, span);
  }
  return all;
}

std::string ViewBinding::withNamesForPaths(std::string text) const {
  std::multimap<size_t, std::pair<std::string_view, std::string_view>, std::greater<>> longestFirst;
  for (const auto& [name, list] : paths) {
    for (const auto& path : list)
      longestFirst.emplace(path.size(), std::pair<std::string_view, std::string_view>(path, name));
  }
  if (project.root.has_filename()) text = replaceAll(text, project.root.native() + "/", "");
  for (const auto& [path, name] : longestFirst | std::views::values) {
    text = replaceAll(text, path, fmt::format("${{{}.fullPath}}", name));
  }
  return text;
}

Values sampleValues(const View& view, const Calendar& calendar, int64_t now) {
  Values values;
  for (const auto& parameter : view.parameters) {
    const std::string& bound = parameter.from.empty() ? parameter.to : parameter.from;
    if (!parameter.values.empty()) {
      values.push_back(parameter.values.front());
    } else if (bound.empty() && !isPeriod(parameter.type)) {
      values.emplace_back("1");
    } else {
      values.push_back(
          ordinalText(parameter.type, calendar.resolve(parameter.type, bound.empty() ? "2000-01" : bound, now)->first));
    }
  }
  return values;
}

std::vector<std::pair<std::string, const View*>> outputsOf(const View& view) {
  std::vector<std::pair<std::string, const View*>> outputs{{"this", &view}};
  for (const auto& output : view.outputs) outputs.emplace_back(output.name, output.view);
  return outputs;
}

}  // namespace drover
