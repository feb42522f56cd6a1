#include "views/settings_reader.h"

#include <fmt/format.h>

#include "diagnostics/located.h"
#include "diagnostics/suggest.h"
#include "system/ascii.h"
#include "system/paths.h"
#include "system/resources.h"
#include "views/view_reader.h"

namespace drover {
namespace {

// Fills in `env.*` and earlier vars. Secrets stay as they are written.
std::string expand(const Yaml& yaml, const Vars& vars) {
  if (!yaml && !yaml.key().empty() && yaml.span().offset == yaml.keySpan().offset) return {};
  const Template value = locatedAt(yaml.span(), [&] { return Template::parse(yaml.text(), View(), vars); });
  return value.render([&](const Piece& piece) {
    if (piece.kind != Piece::Kind::Secret) yaml.fail("only vars, env.NAME and secret.NAME can stand in ${..} here");
    return fmt::format("${{secret.{}}}", piece.text);
  });
}

// An override takes the place of the var that it replaces, so that later vars are made from it.
Vars readVars(const Yaml& shared, const Yaml& overrides, const Vars& given) {
  Vars vars = given;
  for (const Yaml& section : {shared, overrides}) {
    for (const Yaml& entry : section.entries()) {
      if (vars.contains(entry.key())) continue;
      std::string value = expand(overrides[entry.key()] ? overrides[entry.key()] : entry, vars);
      vars[entry.key()] = std::move(value);
    }
  }
  return vars;
}

Yaml chooseEnvironment(const Yaml& environments, const std::string& name) {
  std::vector<std::string> known;
  for (const Yaml& entry : environments.entries()) {
    entry.allowKeys({"vars", "timezone", "warehouse", "engine", "spark", "jobs", "memory", "retries", "retryDelay",
                     "keepVersions", "keepLogs", "mounts", "notify"});
    if (entry.key().empty() ||
        !std::ranges::all_of(entry.key(), [](char c) { return isWordCharacter(c) || c == '-'; })) {
      throw Error(Fault::Definition, "an environment's name has only letters, digits, _ and -", entry.keySpan());
    }
    known.push_back(entry.key());
  }
  if (!name.empty() && !std::ranges::contains(known, name)) {
    const std::string hint = didYouMean(name, known);
    throw Error(Fault::Definition, fmt::format("unknown environment '{}'", name), {},
                hint.empty() ? "declare it under `environments` in drover.yaml" : hint);
  }
  return environments[name];
}

Path readWarehouse(const Yaml& yaml, const Path& root, const Vars& vars) {
  Path path = normalPath(root / (yaml ? expand(yaml, vars) : "warehouse"));
  if (isWithin(root, path) || isWithin(path, root / "views") || isWithin(path, root / ".drover")) {
    yaml.fail("the warehouse must be a folder of its own, apart from the definitions and the state");
  }
  return path;
}

}  // namespace

Path stateFolderOf(const Path& root, const std::string& environment) {
  return environment.empty() ? root / ".drover" : root / ".drover/environments" / environment;
}

ProjectSettings readSettings(const ProjectOptions& options) {
  ProjectSettings settings;
  settings.file =
      std::make_shared<const YamlFile>(YamlFile::parse("drover.yaml", readFile(options.root / "drover.yaml")));
  const Yaml shared(*settings.file);
  shared.allowKeys({"vars", "timezone", "warehouse", "engine", "spark", "jobs", "memory", "retries", "retryDelay",
                    "keepVersions", "keepLogs", "mounts", "notify", "environments"});
  const Yaml chosen = chooseEnvironment(shared["environments"], options.environment);
  const auto setting = [&](std::string_view key) { return chosen[key] ? chosen[key] : shared[key]; };

  settings.vars = readVars(shared["vars"], chosen["vars"], options.vars);
  settings.warehouse = readWarehouse(setting("warehouse"), options.root, settings.vars);
  settings.state = stateFolderOf(options.root, options.environment);
  if (!options.environment.empty()) {
    const Vars sharedVars = shared["warehouse"] ? readVars(shared["vars"], shared["vars"], options.vars) : Vars();
    if (settings.warehouse == readWarehouse(shared["warehouse"], options.root, sharedVars)) {
      settings.warehouse += "-" + options.environment;
    }
  }
  if (const Yaml zone = setting("timezone")) {
    settings.timezone = expand(zone, settings.vars);
    const auto calendar = Calendar::inZone(settings.timezone);
    if (!calendar) zone.fail(fmt::format("unknown time zone '{}'", settings.timezone), "write it like Europe/Berlin");
    settings.calendar = *calendar;
  }
  if (const Yaml memory = setting("memory")) {
    settings.memory = parseByteSize(expand(memory, settings.vars));
    if (!settings.memory) memory.fail(fmt::format("'{}' is not a size", memory.text()), "write it like 512MB or 8GB");
  }
  if (setting("engine")) settings.engine = readEngineName(setting("engine"));
  for (const Yaml& entry : setting("spark").entries()) {
    const std::string& name = entry.key();
    if (!name.starts_with("spark.") && !name.starts_with("fs.") && name != "drover.spark.python") {
      entry.fail(fmt::format("'{}' is not a setting of Spark's", name), "write it in full, like spark.master");
    }
    settings.spark[name] = expand(entry, settings.vars);
  }
  if (setting("jobs")) settings.jobs = setting("jobs").integer(1, 1024);
  if (setting("retries")) settings.retries = setting("retries").integer(0, kMostRetries);
  if (setting("retryDelay")) settings.retryDelay = setting("retryDelay").seconds();
  if (setting("keepVersions")) settings.keepVersions = setting("keepVersions").integer(0, 10'000);
  if (setting("keepLogs")) settings.keepLogs = setting("keepLogs").integer(1, 100'000);
  for (const Yaml& mount : setting("mounts").entries()) {
    settings.mounts[mount.key()] = options.root / expand(mount, settings.vars);
  }
  if (setting("notify")) settings.notify = setting("notify");
  return settings;
}

}  // namespace drover
