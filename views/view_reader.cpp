#include "views/view_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnostics/located.h"
#include "diagnostics/suggest.h"
#include "system/ascii.h"
#include "system/file_stamp.h"
#include "views/exports.h"
#include "views/layout_reader.h"
#include "views/partition.h"
#include "views/settings_reader.h"
#include "views/view_tests.h"

namespace drover {
namespace {

using TransformationKind = Transformation::Kind;

void requireIdentifier(const Yaml& entry) {
  const std::string& name = entry.key();
  if (name.empty() || isDigit(name[0]) || !std::ranges::all_of(name, isWordCharacter)) {
    throw Error(Fault::Definition, fmt::format("'{}' cannot be a name", name), entry.keySpan(),
                "use letters, digits and _, and start with a letter");
  }
  if (name == "this" || name == "OUTPUT" || name == "PATH") {
    throw Error(Fault::Definition, fmt::format("the name '{}' is reserved", name), entry.keySpan());
  }
}

ParameterType readParameterType(const Yaml& yaml) {
  const std::vector<std::string> names{"string", "int", "hour", "date", "month"};
  const auto found = std::ranges::find(names, lowerCase(yaml.text()));
  if (found == names.end()) {
    const std::string hint = didYouMean(yaml.text(), names);
    yaml.fail(fmt::format("unknown parameter type '{}'", yaml.text()),
              hint.empty() ? "the types are string, int, hour, date and month" : hint);
  }
  return static_cast<ParameterType>(found - names.begin());
}

HiveType columnType(ParameterType type) {
  using enum HiveType::Kind;
  return {type == ParameterType::Int ? Int : type == ParameterType::Date ? Date : String};
}

class ViewReader {
 public:
  ViewReader(View& view, const Project& project) : view_(view), project_(project), yaml_(view.yaml()) {}

  void read() {
    yaml_.allowKeys({"description", "parameters", "fields",  "storedAs",        "location",    "readyWhen",
                     "dependsOn",   "pig",        "sql",     "shell",           "copy",        "outputs",
                     "inputs",      "checks",     "version", "materializeOnce", "rebuildFrom", "due",
                     "table",       "retries",    "timeout", "engine",          "exports",     "tests"});
    if (yaml_["description"]) view_.description = yaml_["description"].text();
    if (yaml_["table"]) readTable(yaml_["table"]);
    view_.layout = readLayout(yaml_["fields"], yaml_["storedAs"]);
    readParameters();
    for (const Yaml& entry : yaml_["dependsOn"].entries()) readDependency(entry);
    std::ranges::sort(view_.dependencies, {}, &Dependency::name);
    for (const Yaml& entry : yaml_["outputs"].entries()) {
      claimName(entry);
      view_.outputs.push_back({entry.key(), constant(entry), entry.span()});
    }
    readTransformation();
    readLocation();
    for (const Yaml& item : yaml_["inputs"].items()) view_.inputs.push_back({plain(item), item.span()});
    for (const Yaml& item : yaml_["checks"].items()) {
      for (const Yaml& entry : item.entries()) readCheck(item, entry);
    }
    readSettings();
    readExports(view_, project_);  // for their mistakes: whoever needs these two reads them again
    readViewTests(view_);
  }

 private:
  Template parse(const Yaml& yaml) const {
    return locatedAt(yaml.span(), [&] { return Template::parse(yaml.text(), view_, project_.settings.vars); });
  }

  Template plain(const Yaml& yaml) const {
    Template value = parse(yaml);
    if (!value.isPlain()) yaml.fail("only parameters, vars and env.NAME can stand in ${..} here");
    return value;
  }

  std::string constant(const Yaml& yaml) const {
    const Template value = plain(yaml);
    if (value.has(Piece::Kind::Parameter)) yaml.fail("only vars and env.NAME can stand in ${..} here");
    return value.render(Values(), project_.settings.calendar);
  }

  // Parameters, dependencies and outputs all become a shell command's environment variables.
  void claimName(const Yaml& entry) {
    requireIdentifier(entry);
    if (std::ranges::contains(names_, entry.key())) {
      throw Error(Fault::Definition, fmt::format("the name '{}' is used twice in this view", entry.key()),
                  entry.keySpan());
    }
    names_.push_back(entry.key());
  }

  void readTable(const Yaml& yaml) {
    const std::string name = constant(yaml);
    const auto fits = [](char c) { return isWordCharacter(c) || c == '.'; };
    if (name.empty() || !std::ranges::all_of(name, fits) || std::ranges::count(name, '.') > 1) {
      yaml.fail(fmt::format("'{}' cannot be a table's name", name), "write `name` or `db.name`");
    }
    view_.table = name.contains('.') ? name : "default." + name;
  }

  std::string readBound(const Yaml& yaml, ParameterType type) const {
    if (!yaml) return {};
    if (type == ParameterType::String) yaml.fail("a string parameter has no range", "list its `values`");
    std::string text = constant(yaml);
    if (!project_.settings.calendar.resolve(type, text, 0)) {
      yaml.fail(fmt::format("'{}' is no {}", text, nameOf(type)),
                isPeriod(type) ? "write it like 2024-01-31T07, 2024-01-31, 2024-01 or today-7" : "");
    }
    return text;
  }

  Parameter readParameter(const Yaml& entry) const {
    if (!entry.isMap()) return {entry.key(), readParameterType(entry)};
    Parameter parameter{entry.key(), readParameterType(entry.required("type"))};
    parameter.from = readBound(entry["from"], parameter.type);
    parameter.to = readBound(entry["to"], parameter.type);
    const auto from = parseOrdinal(parameter.type, parameter.from), to = parseOrdinal(parameter.type, parameter.to);
    if (from && to && *from > *to) entry["to"].fail("`to` lies before `from`");
    if (!entry["values"]) return parameter;

    if (entry["from"] || entry["to"]) entry["values"].fail("give either `values`, or `from` and `to`");
    for (const Yaml& item : entry["values"].items()) {
      const auto value = canonicalValue(parameter.type, constant(item));
      if (!value) item.fail(fmt::format("'{}' is no {} value", item.text(), nameOf(parameter.type)));
      parameter.values.push_back(*value);
    }
    if (parameter.values.empty()) entry["values"].fail("`values` is empty");
    return parameter;
  }

  void readParameters() {
    std::vector<std::pair<size_t, Yaml>> derived;
    for (const Yaml& group : yaml_["parameters"].items()) {
      for (const Yaml& entry : group.entries()) {
        claimName(entry);
        for (const auto& field : view_.layout.fields) {
          if (!equalsIgnoringCase(field.name, entry.key())) continue;
          throw Error(Fault::Definition, fmt::format("'{}' is both a parameter and a field", entry.key()),
                      entry.keySpan(), "a parameter is a column of the table already: leave it out of `fields`");
        }
        Level level{{entry.key()}};
        if (entry.isMap() && entry["value"]) {
          entry.allowKeys({"value", "type", "description"});
          if (entry["type"]) level.field.type = columnType(readParameterType(entry["type"]));
          derived.emplace_back(view_.levels.size(), entry["value"]);
        } else {
          if (entry.isMap()) entry.allowKeys({"type", "from", "to", "values", "value", "description"});
          const ParameterType type = view_.parameters.emplace_back(readParameter(entry)).type;
          level.field.type = columnType(type);
          level.value.pieces = {
              {.kind = Piece::Kind::Parameter, .parameter = view_.parameters.size() - 1, .type = type}};
        }
        if (entry.isMap() && entry["description"]) level.field.description = entry["description"].text();
        view_.levels.push_back(std::move(level));
      }
    }
    for (const auto& [level, value] : derived) {
      view_.levels[level].value = plain(value);
      if (view_.levels[level].value.pieces.empty()) value.fail("a parameter's value cannot be empty");
    }
  }

  void readDependency(const Yaml& entry) {
    claimName(entry);
    if (entry.isMap()) entry.allowKeys({"view", "optional"});
    const Yaml pattern = entry.isMap() ? entry.required("view") : entry;
    plain(pattern);
    // A var may hold any part of a pattern, so vars are filled in before it is split.
    std::string text = pattern.text();
    for (const auto reference : referencesIn(pattern.text()) | std::views::reverse) {
      const Template value = Template::parseReference(reference, view_, project_.settings.vars);
      if (value.has(Piece::Kind::Parameter)) continue;
      text.replace(reference.data() - pattern.text().data() - 2, reference.size() + 3,
                   value.render(Values(), project_.settings.calendar));
    }
    const bool optional = entry.isMap() && entry["optional"] && entry["optional"].boolean();
    view_.dependencies.push_back({entry.key(), std::move(text), optional, pattern.span()});
  }

  void readScriptFile(const Yaml& yaml, Transformation& transformation) const {
    const std::string name = constant(yaml);
    const Path beside = ((project_.root / view_.file->source->name).parent_path() / name).lexically_normal();
    const auto facts = examineFile(beside.c_str());
    if (!facts || !facts->isRegular) {
      std::vector<std::string> known;
      for (auto& entry : listFolder(beside.parent_path().c_str())) known.push_back(std::move(entry.name));
      const std::string hint = didYouMean(beside.filename().string(), known);
      yaml.fail("there is no script " + project_.shortPath(beside),
                hint.empty() ? "a script's path starts at the folder of the view's file" : hint);
    }
    std::string text = readFile(beside);
    if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    transformation.scriptFile = beside;
    transformation.script = makeSource(project_.shortPath(beside), std::move(text));
  }

  void readScript(const Yaml& yaml, std::string_view inlineKey, Transformation& transformation) const {
    if (!yaml.isMap()) {
      transformation.script = yaml.embeddedSource();
    } else if (bool(yaml[inlineKey]) == bool(yaml["script"])) {
      yaml.fail(fmt::format("give either `{}` or `script`", inlineKey));
    } else if (yaml["script"]) {
      readScriptFile(yaml["script"], transformation);
    } else {
      transformation.script = yaml[inlineKey].embeddedSource();
    }
  }

  void readCopy(const Yaml& yaml, Transformation& transformation) const {
    if (yaml.isMap()) yaml.allowKeys({"from"});
    std::string lines;
    for (const Yaml& item : (yaml.isMap() ? yaml.required("from") : yaml).items()) {
      transformation.from.push_back({parse(item), item.span()});
      lines += item.text() + "\n";
    }
    if (lines.empty()) yaml.fail("`from` is empty");
    transformation.script = makeSource(view_.file->source->name, std::move(lines));
  }

  void readTransformation() {
    for (const Yaml& yaml : yaml_.entries()) {
      for (const TransformationKind kind :
           {TransformationKind::Pig, TransformationKind::Sql, TransformationKind::Shell, TransformationKind::Copy}) {
        if (yaml.key() != nameOf(kind)) continue;
        if (view_.transformation) {
          throw Error(Fault::Definition, "a view has at most one of pig, sql, shell and copy", yaml.keySpan());
        }
        readTransformation(yaml, view_.transformation.emplace(Transformation{.kind = kind, .span = yaml.keySpan()}));
      }
    }
    if (view_.transformation) return;
    for (const auto* key : {"dependsOn", "outputs", "inputs"}) {
      if (!yaml_[key]) continue;
      throw Error(Fault::Definition, fmt::format("`{}` needs a transformation", key), yaml_[key].keySpan(),
                  "add one of pig, sql, shell and copy");
    }
  }

  void readTransformation(const Yaml& yaml, Transformation& transformation) const {
    const TransformationKind kind = transformation.kind;
    if (kind == TransformationKind::Copy) return readCopy(yaml, transformation);
    if (yaml.isMap()) {
      if (kind == TransformationKind::Pig) yaml.allowKeys({"latin", "script", "configureWith", "dirsToDelete"});
      if (kind == TransformationKind::Sql) yaml.allowKeys({"query", "script", "configureWith"});
      if (kind == TransformationKind::Shell) yaml.allowKeys({"command", "script", "env"});
      for (const Yaml& entry : yaml[kind == TransformationKind::Shell ? "env" : "configureWith"].entries()) {
        transformation.settings.emplace_back(entry.key(), parse(entry));
      }
      for (const Yaml& item : yaml["dirsToDelete"].items())
        transformation.dirsToDelete.push_back({parse(item), item.span()});
    }
    readScript(yaml,
               kind == TransformationKind::Pig   ? "latin"
               : kind == TransformationKind::Sql ? "query"
                                                 : "command",
               transformation);
    if (kind != TransformationKind::Shell)
      transformation.references = referencesOf(transformation.script->text, view_, project_.settings.vars);
  }

  void readLocation() {
    if (const Yaml location = yaml_["location"]) {
      if (view_.transformation) {
        location.fail("`location` is for data that is delivered from outside, but this view has a transformation",
                      "a transformation's result is published in the warehouse");
      }
      view_.location = plain(location);
      if (view_.location->pieces.empty()) location.fail("`location` is empty");
    }
    if (const Yaml readyWhen = yaml_["readyWhen"]) {
      if (view_.transformation) readyWhen.fail("`readyWhen` is for data that is delivered from outside");
      view_.readyWhen = plain(readyWhen);
    }
  }

  void readCheck(const Yaml& item, const Yaml& entry) {
    item.allowKeys({"notNull", "unique", "minRows", "sql"});
    Check check{.span = entry.keySpan()};
    if (entry.key() == "minRows") {
      check.kind = Check::Kind::MinRows;
      check.rows = entry.integer(0, INT64_MAX);
    } else if (entry.key() == "sql") {
      check.kind = Check::Kind::Sql;
      check.query = entry.embeddedSource();
      check.references = referencesOf(check.query->text, view_, project_.settings.vars);
    } else {
      check.kind = entry.key() == "unique" ? Check::Kind::Unique : Check::Kind::NotNull;
      for (const Yaml& column : entry.items()) check.columns.push_back(readColumn(column));
      if (check.columns.empty()) entry.fail("name the fields to check");
    }
    view_.checks.push_back(std::move(check));
  }

  std::string readColumn(const Yaml& yaml) const {
    std::vector<std::string> known;
    for (const auto& field : view_.layout.fields) known.push_back(field.name);
    for (const auto& level : view_.levels) known.push_back(level.field.name);
    const auto isIt = [&](const std::string& name) { return equalsIgnoringCase(name, yaml.text()); };
    if (!view_.layout.fields.empty() && std::ranges::none_of(known, isIt)) {
      yaml.fail(fmt::format("unknown field '{}'", yaml.text()), didYouMean(yaml.text(), known));
    }
    return yaml.text();
  }

  void readSettings() {
    if (yaml_["version"]) view_.version = constant(yaml_["version"]);
    view_.materializeOnce = yaml_["materializeOnce"] && yaml_["materializeOnce"].boolean();
    if (yaml_["retries"]) view_.retries = yaml_["retries"].integer(0, kMostRetries);
    if (yaml_["timeout"]) view_.timeout = yaml_["timeout"].seconds();
    if (yaml_["engine"]) view_.engine = readEngineName(yaml_["engine"]);
    const auto period = view_.shortestPeriod();
    for (const auto* key : {"rebuildFrom", "due"}) {
      if (yaml_[key] && !period)
        yaml_[key].fail(fmt::format("`{}` needs a parameter of type hour, date or month", key));
    }
    if (yaml_["rebuildFrom"]) view_.rebuildFrom = readBound(yaml_["rebuildFrom"], view_.parameters[*period].type);
    if (yaml_["due"]) view_.due = yaml_["due"].seconds();
  }

  View& view_;
  const Project& project_;
  Yaml yaml_;
  std::vector<std::string> names_;
};

}  // namespace

void readView(View& view, const Project& project) { ViewReader(view, project).read(); }

References referencesOf(std::string_view script, const View& view, const Vars& vars) {
  References references;
  for (const auto reference : referencesIn(script)) {
    if (std::ranges::contains(references | std::views::keys, reference)) continue;
    try {
      references.emplace_back(reference, Template::parseReference(reference, view, vars));
    } catch (const Error&) {
      continue;
    }
  }
  return references;
}

std::string readEngineName(const Yaml& yaml) {
  if (yaml.text() != "local" && yaml.text() != "spark") {
    yaml.fail(fmt::format("unknown engine '{}'", yaml.text()), "the engines are local and spark");
  }
  return yaml.text();
}

}  // namespace drover
