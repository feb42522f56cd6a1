#include "engine/sql/job.h"

#include <algorithm>
#include <ranges>

#include "engine/sql/interpreter.h"
#include "engine/sql/references.h"
#include "engine/storage/locations.h"

namespace drover {
namespace {

using namespace sql;

std::vector<Statement> parse(const SqlScript& script) {
  Namespace names;
  return parseStatements(tokenize(script), names);
}

// Only paths that are spelled out. Computed ones are noted when the script runs.
void addLiteralPaths(TokenSpan expression, const Settings& settings, std::vector<Mention>& paths) {
  if (expression[0].is("[") && skipToken(expression, 0) == expression.size()) {
    for (const TokenSpan item : splitOuter(insideOf(expression, 0), ",")) addLiteralPaths(item, settings, paths);
  } else if (expression.size() == 1 && expression[0].value() != expression[0].text) {
    paths.push_back({(settings.directory / expression[0].value()).lexically_normal(), expression[0].span});
  }
}

void addFacts(const Statement& statement, const Settings& settings, ScriptFacts& facts) {
  const References references = findReferences(statement.query);
  for (const TableReference& table : references.tables) {
    if (const auto name = statement.names.tableNamed(table.name)) facts.tablesRead.push_back({*name, table.span});
  }
  for (const TokenSpan expression : references.files) {
    if (!expression.empty()) addLiteralPaths(expression, settings, facts.pathsRead);
  }
  if (const auto* insert = std::get_if<Insert>(&statement.action)) facts.tablesWritten.push_back(insert->table);
  if (const auto* write = std::get_if<WriteFolder>(&statement.action)) {
    facts.pathsWritten.push_back({resolveLocation(write->folder.name, settings), write->folder.span});
  }
}

template <class Finding>
Finding ofLastQuery(const SqlScript& script, Interpreter& interpreter,
                    Finding (Interpreter::*examine)(const Statement&)) {
  Finding finding;
  for (const Statement& statement : parse(script)) {
    if (std::holds_alternative<Native>(statement.action)) {
      interpreter.execute(statement, Purpose::Inspect, nullptr);
    } else if (!statement.query.empty()) {
      finding = (interpreter.*examine)(statement);
    }
  }
  return finding;
}

}  // namespace

ScriptFacts outlineSql(const SqlScript& script, const Settings& settings) {
  ScriptFacts facts;
  const Tokens tokens = tokenize(script);
  for (const TokenSpan statement : splitOuter(tokens, ";")) {
    for (const Token& token : statement) facts.tokens += token.text + ' ';
    facts.tokens += ";\n";
  }
  Namespace names;
  for (const Statement& statement : parseStatements(tokens, names)) addFacts(statement, settings, facts);
  return facts;
}

struct SqlRunner::State {
  Engine& engineFor(const Settings& settings) {
    if (!engine || !engine->suits(settings)) engine.emplace(settings);
    return *engine;
  }

  std::optional<Engine> engine;
};

SqlRunner::SqlRunner() : state_(std::make_unique<State>()) {}

SqlRunner::~SqlRunner() = default;

ScriptFacts SqlRunner::inspect(const SqlScript& script, const JobSetup& setup) {
  ScriptFacts facts = outlineSql(script, setup.settings);
  Interpreter interpreter(state_->engineFor(setup.settings), setup);
  for (const Statement& statement : parse(script)) interpreter.execute(statement, Purpose::Inspect, nullptr);
  if (!setup.outputs.empty() && !interpreter.bindsAnOutput()) {
    throw Error(Fault::Definition, "this script has no query to compute the view", {script.source});
  }
  std::erase_if(facts.tablesRead,
                [&](const Mention& table) { return !setup.catalog || !setup.catalog->findTable(table.name); });
  facts.outputs = interpreter.destinations().layouts();
  return facts;
}

JobReport SqlRunner::run(const SqlScript& script, const JobSetup& setup, RowReceiver* rows) {
  const std::vector<Statement> statements = parse(script);
  Interpreter interpreter(state_->engineFor(setup.settings), setup);
  for (const Statement& statement : statements) interpreter.execute(statement, Purpose::Run, rows);
  return {interpreter.destinations().reports(), interpreter.filesRead()};
}

std::vector<ColumnLineage> SqlRunner::lineage(const SqlScript& script, const JobSetup& setup) {
  Interpreter interpreter(state_->engineFor(setup.settings), setup);
  return ofLastQuery(script, interpreter, &Interpreter::trace);
}

QuerySketch SqlRunner::sketch(const SqlScript& script, const JobSetup& setup) {
  Interpreter interpreter(state_->engineFor(setup.settings), setup);
  return ofLastQuery(script, interpreter, &Interpreter::sketch);
}

struct SqlShell::State {
  explicit State(const JobSetup& setup) : engine(setup.settings), interpreter(engine, setup) {}

  Engine engine;
  Interpreter interpreter;
  Namespace names;
};

SqlShell::SqlShell(const JobSetup& setup) : state_(std::make_unique<State>(setup)) {}

SqlShell::~SqlShell() = default;

bool SqlShell::isComplete(const std::string& text) {
  try {
    const Tokens tokens = tokenize({makeSource("", text)});
    return tokens.empty() || tokens.back().is(";");
  } catch (const Error&) {
    return false;  // a quote or a comment is open
  }
}

void SqlShell::run(const SqlScript& script, RowReceiver& rows) {
  Namespace names = state_->names;
  for (const Statement& statement : parseStatements(tokenize(script), names)) {
    state_->names = statement.names;  // what stays if this one fails
    state_->interpreter.execute(statement, Purpose::Run, &rows);
  }
  state_->names = std::move(names);
}

}  // namespace drover
