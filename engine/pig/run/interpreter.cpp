#include "engine/pig/run/interpreter.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/pig/run/illustrate.h"
#include "engine/pig/run/programs.h"
#include "engine/pig/text/grammar.h"
#include "engine/spark/remote.h"
#include "engine/storage/locations.h"
#include "engine/storage/text/delimited.h"
#include "engine/tables/table_loader.h"
#include "system/ascii.h"
#include "system/scope_exit.h"

namespace drover::pig {
namespace {

std::string_view textOf(const Span& span) {
  return span ? std::string_view(span.source->text).substr(span.offset, span.length) : std::string_view();
}

void addOnce(std::vector<Mention>& mentions, Mention mention) {
  if (!std::ranges::contains(mentions, mention.name, &Mention::name)) mentions.push_back(std::move(mention));
}

bool isAmong(const std::vector<Diagnostic>& diagnostics, const Diagnostic& sought) {
  return std::ranges::any_of(diagnostics, [&](const Diagnostic& known) {
    return known.span.offset == sought.span.offset && known.span.source == sought.span.source &&
           known.message == sought.message;
  });
}

// The same mistake is met again in each call of a macro, and in a SPLIT's OTHERWISE.
void addOnce(std::vector<Diagnostic>& diagnostics, const Diagnostic& added) {
  if (!isAmong(diagnostics, added)) diagnostics.push_back(added);
}

// What CurrentTime gives: one moment for a whole script, or for one entry at the shell.
void noteStartTime(const Settings& given, Settings& settings) {
  const std::string key = "pig.job.submitted.timestamp";
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  if (!given.properties.contains(key)) settings.properties[key] = std::to_string(now.time_since_epoch().count());
}

bool isSet(const Settings& settings, std::string_view property, std::string_view value) {
  const auto found = settings.properties.find(property);
  return found != settings.properties.end() && equalsIgnoringCase(found->second, value);
}

// Where in the outermost script something is.
uint32_t outermostOffset(const Diagnostic& diagnostic) {
  const Span* span = &diagnostic.span;
  while (span->calledFrom) span = span->calledFrom.get();
  return span->offset;
}

}  // namespace

Parameters::Shell shellFor(Pass pass, Context& context) {
  return [pass, &context](const std::string& command) {
    if (pass != Pass::Run) return std::string(kStandIn);
    std::string printed;
    runShell(command, context.settings.directory, [&](std::string_view text) { printed += text; }, context);
    return std::string(trimmed(printed));
  };
}

void applyProperties(Settings& settings) {
  const auto name = settings.properties.find("pig.datetime.default.tz");
  if (name == settings.properties.end()) return;
  const auto zone = Zone::parse(name->second);
  if (!zone) throw Error(Fault::Definition, fmt::format("unknown time zone '{}'", name->second));
  settings.zone = *zone;
}

Interpreter::Interpreter(Surroundings surroundings, Pass pass)
    : in_(std::move(surroundings)),
      pass_(pass),
      environment_(in_.context),
      binder_(environment_, *this),
      folder_(in_.context.settings),
      destinations_(in_.setup, in_.context) {
  environment_.functions = in_.functions;
  applyProperties(in_.context.settings);
}

std::vector<Path> Interpreter::searchPath() const {
  std::vector<Path> folders{folder_.path(), in_.context.settings.directory};
  if (!in_.folder.empty()) folders.insert(folders.begin(), in_.folder);
  const auto& properties = in_.context.settings.properties;
  if (const auto more = properties.find("pig.import.search.path"); more != properties.end()) {
    for (const auto& folder : splitLocations(more->second)) folders.push_back(folder_.path() / folder);
  }
  if (!in_.lastResort.empty()) folders.push_back(in_.lastResort);
  return folders;
}

void Interpreter::attempt(const Span& span, const std::function<void()>& work) {
  try {
    work();
  } catch (Error& error) {
    if (error.fault() == Fault::Cancelled) throw;
    error.locate(span);
    if (pass_ == Pass::Run) throw;
    environment_.record(error, true);
  }
}

void Interpreter::execute(const Script& script, const Parameters& parameters, Macros& macros) {
  auto errors = script.errors;
  for (const auto& [name, diagnostic] : script.undefined) {
    if (!std::ranges::contains(outline_.parameters, name)) outline_.parameters.push_back(name);
    errors.push_back(diagnostic);
  }
  if (!errors.empty()) attempt({}, [&] { throw Error(Fault::Definition, errors); });
  facts_.tokens += script.tokens;
  facts_.sourceFiles.insert(facts_.sourceFiles.end(), macros.imported.begin(), macros.imported.end());

  // Pig reads a script's statements only when it runs them, so a function may be used above its REGISTER.
  for (const auto& [form, span] : script.statements) {
    const auto* command = std::get_if<Command>(&form);
    if (command == nullptr || command->name == "set") continue;
    if (command->name != "register") break;
    attempt(span, [&] { registerCode(*command, span); });
  }
  if (frames_.empty()) noteStartTime(in_.setup.settings, in_.context.settings);
  frames_.push_back({parameters, macros});
  const ScopeExit leave([&] { frames_.pop_back(); });
  for (const auto& [form, span] : script.statements) {
    if (hasQuit_) break;
    in_.context.checkCancelled();
    attempt(span, [&] { std::visit([&](const auto& statement) { perform(statement, span); }, form); });
    if (!std::holds_alternative<Command>(form) && !span.calledFrom) history_.emplace_back(textOf(span));
  }
}

void Interpreter::print(std::string_view text) const {
  if (pass_ == Pass::Run) in_.context.output(text);
}

void Interpreter::define(Relation relation) {
  if (in_.isInteractive) isSound(relation);
  if (relation.node) outline_.aliases.push_back({relation.alias, relation.span, relation.row, relation.node});
  if (!relation.alias.empty()) environment_.relations[relation.alias] = relation;
  environment_.relations["@"] = std::move(relation);
}

bool Interpreter::isSound(const Relation& relation) {
  std::vector<Diagnostic> diagnostics;
  for (const size_t index : relation.ancestry.mistakes) {
    environment_.mistakes[index].matters = true;
    if (pass_ == Pass::Run) addOnce(diagnostics, environment_.mistakes[index].diagnostic);
  }
  if (!diagnostics.empty()) throw Error(Fault::Definition, std::move(diagnostics));
  return relation.node && relation.ancestry.mistakes.empty();
}

// For a relation whose rows are about to be read.
bool Interpreter::prepare(const Relation& relation) {
  for (const size_t index : relation.ancestry.loads) {
    const auto& [paths, table, span] = environment_.loads[index];
    awaitStores(paths, {});  // a table has rows without the stores that follow its LOAD
    for (const auto& path : paths) noteRead(path, span);
    if (!table.empty()) addOnce(facts_.tablesRead, {table, span});
  }
  return isSound(relation);
}

void Interpreter::noteRead(const Path& path, const Span& span) {
  if (pass_ != Pass::Inspect || path.native().contains(kStandIn)) return;
  if (std::ranges::any_of(stored_, [&](const Path& folder) { return isWithin(path, folder); })) return;
  addOnce(facts_.pathsRead, {path, span});
}

void Interpreter::noteWritten(const Path& path, const Span& span) { addOnce(facts_.pathsWritten, {path, span}); }

void Interpreter::awaitStores(const std::vector<Path>& paths, const std::string& table) {
  const auto feeds = [&](const PendingStore& store) {
    if (store.folder.empty()) return !table.empty() && store.table == table;
    return std::ranges::any_of(paths, [&](const Path& path) { return overlaps(path, store.folder); });
  };
  if (std::ranges::any_of(pending_, feeds)) runPendingStores();
}

void Interpreter::runPendingStores() {
  const auto stores = std::exchange(pending_, {});
  if (pass_ != Pass::Run || stores.empty()) return;
  const bool stops = in_.stopsOnFailure || isSet(in_.context.settings, "stop.on.failure", "true");
  runStores(stores, stops, *backend(), in_.context, tally_);
}

void Interpreter::enqueue(PendingStore store) {
  pending_.push_back(std::move(store));
  if (in_.isInteractive || isSet(in_.context.settings, "opt.multiquery", "false")) runPendingStores();
}

StorageCall Interpreter::storageCall(const FunctionClause& clause, std::string_view defaultProperty) const {
  if (!clause.call.name.empty()) return environment_.resolve(clause.call);
  const auto& properties = in_.context.settings.properties;
  const auto found = properties.find(defaultProperty);
  if (found == properties.end()) return {};
  const Expansion text{found->second, clause.span};
  std::string tokens;
  Lexer lexer(text, tokens);
  return Grammar(lexer, nullptr).functionClause().call;
}

// A view cannot use these, because it could not tell when they change.
bool Interpreter::isRemote(const std::string& locations) const {
  return in_.setup.engine == "spark" && in_.setup.outputs.empty() && spark::isRemote(locations, in_.context.settings);
}

Path Interpreter::place(const std::string& location) const {
  return isRemote(location) ? Path(location) : folder_.resolve(location);
}

Outside::Input Interpreter::open(const clause::Load& load) {
  Input input{.call = storageCall(load.loader, "pig.default.load.func"), .location = load.location};
  try {
    if (isHCatLoader(input.call.name)) {
      input.table = canonicalTableName(load.location);
      input.loader = makeTableLoader(requireTable(in_.setup.catalog, load.location), in_.context);
      input.isUnsettled = pass_ == Pass::Inspect && input.loader->rowType().isOpen();
      return input;
    }
    if (!load.location.empty()) {
      for (const auto& location : splitLocations(load.location)) input.paths.push_back(place(location));
    }
    if (isRemote(load.location)) {
      input.loader = spark::makeRemoteLoader(input.call, in_.context);
      return input;
    }
    if (in_.setup.catalog != nullptr) {
      for (const auto& path : input.paths) in_.setup.catalog->willRead(path);
    }
    input.location = folder_.anchor(load.location);
  } catch (Error& error) {
    error.locate(load.locationSpan);
    throw;
  }
  try {
    input.loader = makeLoader(input.call, input.location, in_.context);
  } catch (Error& error) {
    error.locate(load.loader.span);
    if (environment_.isUnknownToPig(error)) environment_.record(error, true);
    throw;
  }
  for (const auto& path : input.paths) {
    if (pass_ == Pass::Run || input.isUnsettled) break;
    const auto changes = [&](const Mention& written) { return overlaps(path, written.name); };
    input.isUnsettled = std::ranges::any_of(facts_.pathsWritten, changes) ||
                        ((ranShell_ || pass_ == Pass::Inspect) && !load.as && input.loader->rowType().isOpen() &&
                         expandGlob(path).empty());
  }
  return input;
}

std::shared_ptr<const RowProgram> Interpreter::program(const StreamCommand& command, const Type& row) {
  const auto channel = [&](const StreamCommand::Channel& written) {
    StreamSpec::Channel result{written.file};
    if (!written.format) return result;
    const auto [name, arguments] = environment_.resolve(written.format->call);
    if (const auto last = name.substr(name.rfind('.') + 1); last != "PigStreaming" && last != "PigStorage") {
      throw Error(Fault::Definition, fmt::format("STREAM does not support the format '{}'", name), written.format->span,
                  "use PigStreaming");
    }
    if (!arguments.empty()) result.delimiter = parseDelimiter(arguments.front());
    return result;
  };
  const bool isBesideScript = !in_.folder.empty() && !pathsNamedIn(command.text, in_.folder).empty();
  StreamSpec spec{command.text,
                  row,
                  channel(command.input),
                  channel(command.output),
                  {},
                  isBesideScript ? in_.folder : in_.context.settings.directory};
  for (const auto& file : command.files) {
    const auto location = file.substr(0, file.find('#'));
    Path path = findFile(location, searchPath());
    if (path.empty()) path = folder_.resolve(location);
    if (pass_ == Pass::Rehearse && !ranShell_ && facts_.pathsWritten.empty() && !std::filesystem::exists(path)) {
      throw Error(Fault::Definition, fmt::format("cannot find the command's file '{}'", location), command.span);
    }
    spec.files.push_back({path, location == file ? path.filename().string() : file.substr(location.size() + 1)});
    facts_.sourceFiles.push_back(path);
  }
  for (const auto& named : pathsNamedIn(command.text, spec.directory))
    facts_.sourceFiles.push_back(spec.directory / named);
  return std::make_shared<StreamProgram>(std::move(spec));
}

void Interpreter::perform(const statement::Assign& assign, const Span&) {
  // A LOAD takes its schema from files, so stores into them go first. Their failure is not the LOAD's.
  if (const auto* load = std::get_if<clause::Load>(&assign.value.clause); load != nullptr && !pending_.empty()) {
    std::vector<Path> paths;
    try {
      for (const auto& location : splitLocations(load->location)) paths.push_back(place(location));
    } catch (const Error&) {
      paths.clear();  // binding reports it
    }
    awaitStores(paths, canonicalTableName(load->location));
  }
  define(binder_.bind(assign.value, assign.alias));
}

void Interpreter::perform(const statement::Split& split, const Span&) {
  for (auto& branch : binder_.bind(split)) define(std::move(branch));
}

void Interpreter::perform(const statement::Store& written, const Span& span) {
  PendingStore store{binder_.bind(written.input).asWritten(), span,
                     storageCall(written.storer, "pig.default.store.func"), written.location};
  const bool isSound = prepare(store.relation);
  const Type& row = store.relation.row;
  if (!written.alias.empty()) {
    Relation same = store.relation;
    same.alias = written.alias;
    define(std::move(same));
  }
  bool mayBeFree = ranShell_;
  if (isHCatStorer(store.call.name)) {
    store.table = canonicalTableName(store.location);
    addOnce(facts_.tablesWritten, {store.table, written.locationSpan});
  } else {
    attempt(written.storer.span, [&] { store.storer = makeStorer(store.call, in_.context); });
    if (store.location.empty()) throw Error(Fault::Definition, "a location cannot be empty", written.locationSpan);
    store.folder = place(store.location);
    mayBeFree |= std::ranges::any_of(facts_.pathsWritten,
                                     [&](const Mention& path) { return overlaps(path.name, store.folder); });
    noteWritten(store.folder, written.locationSpan);
    stored_.push_back(store.folder);
    if (!store.storer) return;
  }
  if (!isSound || store.relation.ancestry.isUnsettled) return;
  if (!store.folder.empty() && std::ranges::contains(pending_, store.folder, &PendingStore::folder)) {
    if (!store.storer->overwrites()) {
      throw Error(Fault::Definition, fmt::format("'{}' is stored twice", store.location), written.locationSpan);
    }
    runPendingStores();
  }
  if (store.isRemote()) spark::checkRemoteStorer(store.call);
  store.destination =
      destinations_.bind(store.call, store.storer, store.table.empty() ? store.folder.string() : store.location, row);
  if (!store.destination) {
    store.storer->check(row);
    if (isWithin(in_.context.settings.directory, store.folder)) {
      throw Error(Fault::Definition, "cannot store into the folder that the script runs in", written.locationSpan);
    }
    if (pass_ == Pass::Run || (pass_ == Pass::Rehearse && !mayBeFree)) checkFolderIsFree(store);
  }
  outline_.stores.push_back({store.location, store.call, row, store.relation.node, span});
  enqueue(std::move(store));
}

void Interpreter::perform(const statement::Assert& assertion, const Span& span) {
  PendingStore check{binder_.bind(assertion, span), span};
  if (prepare(check.relation)) enqueue(std::move(check));
}

void Interpreter::perform(const statement::DefineFunction& definition, const Span&) {
  environment_.definitions[definition.alias] = definition.call;
}

void Interpreter::perform(const statement::DefineCommand& definition, const Span&) {
  environment_.commands[definition.alias] = definition.command;
}

PigOutline Interpreter::outline() const {
  PigOutline outline = outline_;
  // What a stand-in broke would be fine with the real value.
  const bool hasStandIns = facts_.tokens.contains(kStandIn) || !outline.parameters.empty();
  const auto usesParameter = [](std::string_view text) {
    for (size_t at = text.find('$'); at < text.size() - 1 && !text.empty(); at = text.find('$', at + 1)) {
      if (!isDigit(text[at + 1])) return true;
    }
    return false;
  };
  for (const auto& [diagnostic, matters] : environment_.mistakes) {
    const bool isUndefined = diagnostic.message.starts_with("undefined parameter");
    if (hasStandIns && !isUndefined &&
        (usesParameter(textOf(diagnostic.span)) || diagnostic.message.contains(kStandIn)))
      continue;
    addOnce(matters ? outline.errors : outline.warnings, diagnostic);
  }
  std::erase_if(outline.warnings, [&](const Diagnostic& warning) { return isAmong(outline.errors, warning); });
  std::ranges::stable_sort(outline.errors, {}, outermostOffset);
  return outline;
}

ScriptFacts Interpreter::facts() const {
  ScriptFacts facts = facts_;
  std::ranges::copy(in_.functions->files(), std::back_inserter(facts.sourceFiles));
  std::erase_if(facts.sourceFiles, [](const Path& path) { return !std::filesystem::is_regular_file(path); });
  std::ranges::sort(facts.sourceFiles);
  facts.sourceFiles.erase(std::ranges::unique(facts.sourceFiles).begin(), facts.sourceFiles.end());
  facts.outputs = destinations_.layouts();
  return facts;
}

std::vector<Illustration> Interpreter::illustrate(const std::string& alias) {
  const Relation relation = named({alias.empty() ? "@" : alias});
  if (!isSound(relation)) {
    auto errors = outline().errors;
    if (errors.empty()) errors = outline().warnings;
    if (errors.empty()) errors.push_back({fmt::format("'{}' cannot be computed yet", relation.alias), relation.span});
    throw Error(Fault::Definition, std::move(errors));
  }
  return pig::illustrate(relation.node, outline_.aliases, *in_.backends.embedded(), in_.context);
}

}  // namespace drover::pig
