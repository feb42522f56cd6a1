#include "views/exports.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "diagnostics/located.h"
#include "diagnostics/suggest.h"
#include "system/ascii.h"
#include "views/settings_reader.h"

namespace drover {
namespace {

using Kind = Export::Kind;

constexpr std::array<std::string_view, 5> kKinds = {"postgres", "sqlite", "csv", "json", "shell"};

Kind readKind(const Yaml& entry) {
  std::optional<Kind> kind;
  for (const Yaml& setting : entry.entries()) {
    const auto* const found = std::ranges::find(kKinds, setting.key());
    if (found == kKinds.end()) continue;
    if (kind) throw Error(Fault::Definition, "an export has one target", setting.keySpan(), "give each its own name");
    kind = static_cast<Kind>(found - kKinds.begin());
  }
  if (kind) return *kind;
  entry.allowKeys({"postgres", "sqlite", "csv", "json", "shell", "table", "format", "verbatim", "env", "environments",
                   "retries", "timeout"});
  throw Error(Fault::Definition, fmt::format("the export '{}' has no target", entry.key()), entry.keySpan(),
              "add one of postgres, sqlite, csv, json and shell");
}

class ExportReader {
 public:
  ExportReader(const View& view, const Project& project) : view_(view), project_(project) {}

  Export read(const Yaml& entry) const {
    if (!entry.isMap()) entry.fail("an export has a name, and under it its target", "write `name: {csv: out/all.csv}`");
    Export result{entry.key(), readKind(entry)};
    const std::string_view key = kKinds[static_cast<size_t>(result.kind)];
    const Yaml target = entry.required(key);
    result.span = target.keySpan();
    if (result.kind == Kind::Shell) {
      entry.allowKeys({key, "format", "verbatim", "env", "environments", "retries", "timeout"});
      readCommand(entry, result);
    } else if (result.writesFiles()) {
      entry.allowKeys({key, "verbatim", "environments", "retries", "timeout"});
      result.target = readPath(target);
      requireAllParameters(target, result.target);
    } else {
      entry.allowKeys({key, "table", "environments", "retries", "timeout"});
      result.target = result.kind == Kind::Sqlite ? readPath(target) : parse(target);
      result.table = readTable(entry.required("table"), result.kind);
    }
    if (result.target.pieces.empty()) target.fail(fmt::format("`{}` is empty", key));
    result.verbatim = entry["verbatim"] && entry["verbatim"].boolean();
    result.applies = applies(entry["environments"]);
    result.retries = entry["retries"] ? entry["retries"].integer(0, kMostRetries)
                                      : view_.retries.value_or(project_.settings.retries);
    result.timeout = entry["timeout"] ? entry["timeout"].seconds() : view_.timeout;
    return result;
  }

 private:
  Template parse(const Yaml& yaml) const {
    Template value =
        locatedAt(yaml.span(), [&] { return Template::parse(yaml.text(), view_, project_.settings.vars); });
    if (value.has(Piece::Kind::Path) || value.has(Piece::Kind::RunId) || value.has(Piece::Kind::RunTime)) {
      yaml.fail("only parameters, vars, env.NAME and secret.NAME can stand in ${..} here");
    }
    return value;
  }

  Template readPath(const Yaml& yaml) const {
    Template path = parse(yaml);
    if (!path.isPlain()) yaml.fail("a secret cannot be part of a path");
    return path;
  }

  void requireAllParameters(const Yaml& yaml, const Template& path) const {
    for (size_t i = 0; i < view_.parameters.size(); ++i) {
      const auto isIt = [i](const Piece& piece) {
        return piece.kind == Piece::Kind::Parameter && piece.parameter == i;
      };
      if (std::ranges::any_of(path.pieces, isIt)) continue;
      yaml.fail("each partition needs a file of its own",
                fmt::format("put ${{{}}} into the path", view_.parameters[i].name));
    }
  }

  std::string readTable(const Yaml& yaml, Kind kind) const {
    const Template value = parse(yaml);
    if (!value.isPlain() || value.has(Piece::Kind::Parameter))
      yaml.fail("only vars and env.NAME can stand in ${..} here");
    std::string name = value.render(Values(), project_.settings.calendar);
    if (name.empty() || name.starts_with('.') || name.ends_with('.') ||
        std::ranges::count(name, '.') > (kind == Kind::Postgres ? 1 : 0) ||
        !std::ranges::all_of(name, [](char c) { return isWordCharacter(c) || c == '.'; })) {
      yaml.fail(fmt::format("'{}' cannot be a table's name", name),
                kind == Kind::Postgres ? "write `name` or `schema.name`" : "use letters, digits and _");
    }
    return name;
  }

  void readCommand(const Yaml& entry, Export& result) const {
    const std::string& command = entry["shell"].text();
    result.target.pieces = {{.text = command}};
    for (const auto& name : std::views::keys(project_.settings.vars)) {
      if (!command.contains("$" + name) && !command.contains("${" + name)) continue;
      result.environment.emplace_back(name, Template::parseReference(name, view_, project_.settings.vars));
    }
    for (const Yaml& variable : entry["env"].entries())
      result.environment.emplace_back(variable.key(), parse(variable));
    if (const Yaml format = entry["format"]) {
      const std::string name = lowerCase(format.text());
      if (name != "csv" && name != "json") format.fail("a command's `format` is csv or json");
      result.format = name == "csv" ? Kind::Csv : Kind::Json;
    }
  }

  // A trial environment must not overwrite production's tables just because nobody thought of it.
  bool applies(const Yaml& environments) const {
    if (!environments) return project_.environment.empty();
    std::vector<std::string> known{"default"};
    for (const Yaml& each : Yaml(*project_.settings.file)["environments"].entries()) known.push_back(each.key());
    bool listed = false;
    for (const Yaml& item : environments.items()) {
      if (!std::ranges::contains(known, item.text())) {
        item.fail(fmt::format("unknown environment '{}'", item.text()), didYouMean(item.text(), known));
      }
      listed = listed || item.text() == (project_.environment.empty() ? "default" : project_.environment);
    }
    return listed;
  }

  const View& view_;
  const Project& project_;
};

}  // namespace

std::vector<Export> readExports(const View& view, const Project& project) {
  std::vector<Export> exports;
  for (const Yaml& entry : view.yaml()["exports"].entries()) exports.push_back(ExportReader(view, project).read(entry));
  return exports;
}

}  // namespace drover
