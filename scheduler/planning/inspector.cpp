#include "scheduler/planning/inspector.h"

#include <fmt/format.h>

#include "engine/storage/locations.h"
#include "scheduler/planning/location.h"
#include "schema/packing.h"
#include "system/ascii.h"
#include "system/paths.h"
#include "system/replace.h"
#include "transformations/scripts.h"
#include "views/partition.h"

namespace drover {
namespace {

using Language = Transformation::Kind;

// Raised whenever a release inspects differently. Every script is then inspected again; none is run for that.
constexpr int kRecipeVersion = 1;

bool runsOnEngine(const View& view) { return view.transformation && view.transformation->kind <= Language::Sql; }

TableLayout layoutIn(const Inspection& ofWriter, const View& view) {
  for (const auto& [output, layout] : std::views::zip(outputsOf(view.writer()), ofWriter.outputs)) {
    if (output.second == &view) return layout;
  }
  return view.layout;
}

// Its text is among the script's tokens, where comments do not count.
bool isImport(const Path& file) {
  const std::string ending = lowerCase(file.extension().native());
  return ending == ".pig" || ending == ".macro" || ending == ".macros" || ending == ".sql";
}

bool mayReadOtherScripts(std::string_view script) {
  const std::string lower = lowerCase(script);
  return lower.contains("import") || lower.contains("exec") || lower.contains("run ");
}

// What a command in backquotes reads may change unseen.
bool asksTheShell(const Transformation& transformation) {
  const std::string& text = transformation.script->text;
  return transformation.kind == Language::Pig && text.contains('`') && lowerCase(text).contains("%de");
}

// A command may write an output where the facts do not show it, but it has to name it.
void requireStores(const View& view, const std::string& tokens, const ScriptFacts& facts, const Project& project) {
  for (const auto& [name, output] : outputsOf(view)) {
    const std::string path = fmt::format("${{{}.fullPath}}", name);
    const auto isIt = [&](const Mention& table) { return project.findTable(table.name) == output; };
    const auto liesIn = [&](const Mention& written) { return written.name.contains(fmt::format("/{}.output", name)); };
    if (tokens.contains(path) || std::ranges::any_of(facts.tablesWritten, isIt) ||
        std::ranges::any_of(facts.pathsWritten, liesIn))
      continue;
    throw Error(Fault::Definition, fmt::format("this script stores nothing for {}", output->name), {},
                fmt::format("STORE its result INTO '{}'", path));
  }
}

// Inspecting runs no such command, so the files that it names stand for its answer.
std::vector<Path> filesNamedInCommands(const BoundScript& script, const Path& root) {
  std::vector<Path> files;
  for (const auto quoted : script.source->text | std::views::split('`') | std::views::drop(1) | std::views::stride(2)) {
    std::string command(std::from_range, quoted);
    for (const auto* names : {&script.values, &script.parameters}) {
      for (const auto& [name, value] : *names | std::views::reverse) {
        command = replaceAll(replaceAll(command, "${" + name + "}", value), "$" + name, value);
      }
    }
    std::ranges::replace_if(
        command, [](char c) { return isSpace(c) || std::string_view("'\"<|;&()").contains(c); }, ' ');
    for (const auto word : std::views::split(command, ' ')) {
      const Path file = normalPath(root / std::string_view(word));
      std::error_code ignored;
      if (isWithin(file, root) && std::filesystem::is_regular_file(file, ignored)) files.push_back(file);
    }
  }
  return files;
}

void packTemplate(Packer& packer, const Template& text) {
  for (const Piece& p : text.pieces) packer(p.kind, p.text, p.parameter, p.shift, p.edge, p.edgeShift);
  packer(text.pieces.size());
}

}  // namespace

// Tables with their fields, but with no rows unless the fields can only be had from the files.
class Inspector::Tables : public Catalog {
 public:
  explicit Tables(const Inspector& inspector) : inspector_(inspector) {}

  std::vector<std::string> tableNames() override {
    std::vector<std::string> names;
    for (const auto& view : inspector_.project_.views) names.push_back(view.table);
    return names;
  }

  std::optional<Table> findTable(std::string_view name) override {
    const Project& project = inspector_.project_;
    const View* view = project.findTable(name);
    if (!view) return std::nullopt;
    asked.push_back(view->table);
    Table table{view->table, view->layout, levelFields(*view)};
    const View& writer = view->writer();
    if (table.layout.fields.empty() && runsOnEngine(writer)) {
      const auto sample = inspector_.samples_.find(&writer);
      if (sample == inspector_.samples_.end()) {
        lacking.push_back(&writer);
      } else {
        table.layout = layoutIn(sample->second, *view);
      }
    }
    if (table.layout.fields.empty() && lacking.empty()) {
      gaveNoFields = true;
      if (auto matches = expandGlob(project.root / Location(project, *view).globOfAll()); !matches.empty()) {
        const Values values = sampleValues(*view, project.settings.calendar, inspector_.now_);
        table.partitions.push_back({levelValues(*view, values, project.settings.calendar), {matches.back()}});
      }
    }
    return table;
  }

  std::vector<std::string> asked;
  std::vector<const View*> lacking;  // their scripts must be inspected first
  bool gaveNoFields = false;

 private:
  const Inspector& inspector_;
};

Inspector::Inspector(const Project& project, Watches& watches, int64_t now)
    : project_(project), watches_(watches), now_(now), territory_(project), recipes_(project.views.size()) {}

Digest Inspector::recipe(const View& view) {
  if (recipes_[view.index]) return recipes_[view.index];
  const Transformation& transformation = *view.transformation;
  const std::string& script = transformation.script->text;
  Packer packer;
  packer(kRecipeVersion, view.file->source->text, script, view.version, project_.settings.timezone,
         project_.settings.mounts);
  const bool anyVar =
      transformation.kind == Language::Shell || (!project_.settings.vars.empty() && mayReadOtherScripts(script));
  for (const auto& var : project_.settings.vars) {
    if (anyVar || script.contains(var.first) || view.file->source->text.contains(var.first)) packer(var);
  }
  // These have vars and the environment filled in.
  for (const auto& [name, text] : transformation.settings) packTemplate(packer, text);
  for (const auto& [name, text] : transformation.references) packTemplate(packer, text);
  for (const auto& from : transformation.from) packTemplate(packer, from.value);
  for (const auto& output : view.outputs) packer(output.view->file->source->text);
  for (const auto& dependency : view.dependencies) {
    packer(dependency.pattern);
    for (const auto& target : dependency.targets) packTemplate(packer, target.view->location.value_or(Template()));
  }
  if (asksTheShell(transformation)) packer(randomName());
  return recipes_[view.index] = hashBytes(packer.bytes);
}

// A script that was right may be wrong once the tables that it reads have other fields.
Digest Inspector::recipe(const View& view, const Reads& reads) {
  Digest digest = recipe(view);
  for (const auto& name : reads.tables) {
    const View* table = project_.findTable(name);
    if (!table) return {};
    const bool inferred = table->layout.fields.empty() && !table->isSource();
    digest = hashOf(digest, table->layout, inferred ? recipe(table->writer()) : Digest());
  }
  return digest;
}

bool Inspector::stillHolds(const View& view, const Fingerprint& fingerprint) {
  if (!fingerprint.definition.script) return false;
  if (fingerprint.reads.empty()) return fingerprint.recipe == recipe(view);
  const Reads reads = Reads::from(fingerprint.reads);
  return fingerprint.recipe == recipe(view, reads) && std::ranges::all_of(reads.sources, [&](const auto& file) {
           return watches_.hashOfCode(file.first) == file.second;
         });
}

Reads Inspector::readsOf(const ViewBinding& binding, const ScriptFacts& facts) {
  const auto isListed = [&](const Path& path) {
    const Path shown = project_.shortPath(path);
    return std::ranges::any_of(binding.paths | std::views::values | std::views::join,
                               [&](const std::string& listed) { return isWithin(shown, listed); });
  };
  const auto isOutput = [&](const Path& path) {
    return std::ranges::any_of(outputsOf(binding.view), [&](const auto& output) {
      return isWithin(path, project_.root / binding.paths.at(output.first).front());
    });
  };
  const auto addOnce = [](std::vector<std::string>& list, std::string item) {
    if (!std::ranges::contains(list, item)) list.push_back(std::move(item));
  };
  Reads reads;
  for (const auto& [path, span] : facts.pathsRead) {
    if (!isListed(path)) addOnce(reads.paths, project_.shortPath(path));
  }
  for (const auto& [name, span] : facts.tablesRead) {
    if (const View* view = project_.findTable(name)) addOnce(reads.tables, lowerCase(view->table));
  }
  for (const auto& file : facts.sourceFiles) {
    const std::string location = project_.shortPath(normalPath(project_.root / file));
    reads.sources.emplace_back(location, watches_.hashOfCode(location));
  }
  for (const auto& [path, span] : facts.pathsWritten) {
    if (isOutput(path)) continue;
    territory_.checkWrite(path, span);
    addOnce(reads.written, project_.shortPath(path));
  }
  for (const auto& [name, span] : facts.tablesWritten) {
    const View* table = project_.findTable(name);
    if (table && &table->writer() == &binding.view) continue;
    throw Error(Fault::Definition, fmt::format("{} may not store into the table {}", binding.view.name, name), span,
                "a view writes its own table, and those that it lists under `outputs`");
  }
  return reads;
}

void Inspector::describe(const ViewBinding& binding, const BoundScript& script, Tables& tables,
                         Inspection& inspection) {
  const View& view = binding.view;
  JobSetup setup = binding.setup();
  setup.catalog = &tables;
  Transformer& transformer = transformers_.of(script.kind);
  ScriptFacts facts =
      understood_.contains(&view) ? transformer.outline(script, setup) : transformer.inspect(script, setup);
  const std::string tokens = binding.withNamesForPaths(facts.tokens);
  if (asksTheShell(*view.transformation)) facts.sourceFiles.append_range(filesNamedInCommands(script, project_.root));
  Packer code, settings, layouts;
  const auto outputs = outputsOf(view);
  for (const auto& check : outputs | std::views::values | std::views::transform(&View::checks) | std::views::join) {
    settings(check.kind, check.columns, check.rows);
    if (!check.query) continue;
    ScriptFacts checked = outlineSql(sqlScriptOf(binding.query(check)), setup.settings);
    settings(binding.withNamesForPaths(checked.tokens));
    std::erase_if(checked.tablesRead, [&](const Mention& table) {
      const View* read = project_.findTable(table.name);
      return read && &read->writer() == &view;
    });
    facts.tablesRead.append_range(checked.tablesRead);
  }
  const Reads reads = readsOf(binding, facts);
  if (script.kind == Language::Pig) requireStores(view, tokens, facts, project_);

  code(script.kind, tokens);
  for (const auto& [file, hash] : reads.sources) {
    if (!isImport(file)) code(hash);
  }
  std::map<std::string, std::string> configured;
  for (const auto& [name, text] : view.transformation->settings)
    configured[name] = binding.withNamesForPaths(binding.render(text));
  if (!view.version) settings(configured, runsOnEngine(view) ? project_.settings.timezone : "");
  for (const auto& [name, output] : outputs) layouts(name, packLayout(output->layout));

  inspection.fingerprint.definition = {checksum(view.version.value_or(code.bytes)), checksum(settings.bytes),
                                       checksum(layouts.bytes)};
  inspection.fingerprint.recipe = recipe(view, reads);
  inspection.fingerprint.reads = reads.packed();
  inspection.outputs = std::move(facts.outputs);
}

std::optional<Inspection> Inspector::attempt(const View& view, const Values& values,
                                             std::vector<const View*>& lacking) {
  Inspection inspection;
  Tables tables(*this);
  bool fromFiles = false;
  try {
    const ViewBinding binding = ViewBinding::standIn(project_, view, values, now_);
    const BoundScript script = binding.script();
    fromFiles = transformers_.of(script.kind).takesSchemaFromFiles(script);
    describe(binding, script, tables, inspection);
  } catch (Error& error) {
    error.locate(view.transformation->span);
    inspection.error = error;
    inspection.fingerprint.reads = Reads{.tables = tables.asked}.packed();
    // PigStorage reads a schema that was stored beside the data without being asked to.
    for (const auto& dependency : view.dependencies) {
      for (const auto& target : dependency.targets) {
        const auto& upstream = target.view->writer().transformation;
        fromFiles = fromFiles || (upstream && upstream->script->text.contains("-schema"));
      }
    }
    inspection.needsData = fromFiles || tables.gaveNoFields;
  }
  lacking = std::move(tables.lacking);
  return lacking.empty() ? std::optional(std::move(inspection)) : std::nullopt;
}

Inspection Inspector::inspect(const View& view, const Values& values) {
  for (std::vector<const View*> lacking;;) {
    if (auto inspection = attempt(view, values, lacking)) {
      if (!inspection->error) understood_.insert(&view);
      return std::move(*inspection);
    }
    for (const View* upstream : lacking) sample(*upstream);
  }
}

// A view that is being inspected has an empty sample, so that a cycle of tables comes to an end.
const Inspection& Inspector::sample(const View& view) {
  std::vector<const View*> pending, lacking;
  if (samples_.try_emplace(&view).second) pending.push_back(&view);
  while (!pending.empty()) {
    const View& next = *pending.back();
    understood_.erase(&next);  // a sample has its outputs
    if (auto inspection = attempt(next, sampleValues(next, project_.settings.calendar, now_), lacking)) {
      samples_[&next] = std::move(*inspection);
      pending.pop_back();
    } else {
      samples_.try_emplace(lacking.front());
      pending.push_back(lacking.front());
    }
  }
  return samples_.at(&view);
}

TableLayout Inspector::layoutOf(const View& view) {
  const View& writer = view.writer();
  return runsOnEngine(writer) ? layoutIn(sample(writer), view) : view.layout;
}

void Inspector::checkDeletions(const View& view, const Values& values) {
  if (view.transformation->dirsToDelete.empty()) return;
  for (const auto& [path, span] : ViewBinding::standIn(project_, view, values, now_).deletions()) {
    territory_.checkDeletion(path, span, watches_);
  }
}

}  // namespace drover
