// The commands of the Grunt shell.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "diagnostics/suggest.h"
#include "engine/pig/run/file_commands.h"
#include "engine/pig/run/illustrate.h"
#include "engine/pig/run/interpreter.h"
#include "engine/pig/run/programs.h"
#include "engine/pig/run/sinks.h"
#include "engine/plan/describe.h"
#include "engine/spark/remote.h"
#include "engine/storage/table_types.h"
#include "engine/values/print.h"
#include "system/ascii.h"
#include "system/scope_exit.h"

namespace drover::pig {
namespace {

constexpr size_t kDeepestScripts = 32;

constexpr std::string_view kHelp = R"(Pig Latin statements end with a semicolon. These commands end with their line:
  dump ALIAS, describe ALIAS[::NESTED]    its rows; its schema
  explain ALIAS, illustrate ALIAS         its plan; a few rows on their way to it
  run FILE, exec FILE                     a script, with these aliases or without; both take -param and -param_file
  set [KEY [VALUE]], register FILE        properties; jars and Python files
  ls, cat, cd, pwd, cp, mv, rm, rmf, mkdir, fs -COMMAND, sh COMMAND
  aliases, history, clear, help, quit
)";

statement::Command::Word onlyWord(const statement::Command& command, const statement::Command::Word& otherwise) {
  if (command.words.size() > 1) {
    throw Error(Fault::Definition, fmt::format("{} takes one alias", command.name), command.words[1].span);
  }
  return command.words.empty() ? otherwise : command.words.front();
}

}  // namespace

// Of run, exec, explain and illustrate.
struct Interpreter::Options {
  explicit Options(const Command& command) {
    for (auto word = command.words.begin(); word != command.words.end(); ++word) {
      const auto option = lowerCase(word->text);
      if (option == "-brief") continue;
      if (!option.starts_with('-')) {
        if (subject) throw Error(Fault::Definition, fmt::format("unexpected '{}'", word->text), word->span);
        subject = *word;
        continue;
      }
      if (option != "-param" && option != "-p" && option != "-param_file" && option != "-script" && option != "-out") {
        throw Error(Fault::Definition, fmt::format("{} does not support the option {}", command.name, word->text),
                    word->span);
      }
      if (++word == command.words.end()) throw Error(Fault::Definition, option + " needs a value");
      if (option == "-script") script = *word;
      if (option == "-out") out = word->text;
      if (option == "-param_file") files.push_back(*word);
      if (option != "-param" && option != "-p") continue;
      // There may be spaces around the equals sign.
      auto& assignment = assignments.emplace_back(word->text);
      while (command.words.end() - word > 2 &&
             (!assignment.contains('=') || (assignment.ends_with('=') && !word[1].text.starts_with('-')))) {
        assignment += (++word)->text;
      }
    }
  }

  std::vector<std::string> assignments;
  std::vector<Command::Word> files;
  std::optional<Command::Word> script;
  std::optional<Command::Word> subject;
  std::string out;
};

void Interpreter::perform(const Command& command, const Span& span) {
  const auto& name = command.name;
  const Command::Word latest{"@", span};
  if (FileCommand::handles(name)) return onFiles(command, span);
  if (name == "dump") return dump(named(onlyWord(command, latest)).asWritten(), span);
  if (name == "describe") return describe(onlyWord(command, latest));
  if (name == "explain" || name == "illustrate") return show(command, span);
  if (name == "register") return registerCode(command, span);
  if (name == "set") return set(command);
  if (name == "cd") return changeFolder(command);
  if (name == "pwd") return print(fmt::format("file:{}\n", folder_.path().string()));
  if (name == "help") return print(kHelp);
  if (name == "clear") return print(in_.isInteractive ? "\x1b[H\x1b[2J" : "");
  if (name == "run" || name == "exec") {
    const Options options(command);
    if (!options.subject && name == "run") throw Error(Fault::Definition, "run needs a script");
    return options.subject ? runScript(options, *options.subject, name == "run") : runPendingStores();
  }
  if (name == "aliases") {
    auto names = environment_.relations | std::views::keys | std::ranges::to<std::vector>();
    std::erase(names, "@");
    return print(fmt::format("aliases: [{}]\n", fmt::join(names, ", ")));
  }
  if (name == "history") {
    const bool isNumbered = command.line != "-n";
    for (size_t i = 0; i < history_.size(); ++i)
      print(fmt::format("{}{};\n", isNumbered ? fmt::format("{:<4}", i + 1) : "", history_[i]));
    return;
  }
  if (name == "sql") throw Error(Fault::Definition, "the command sql is not supported", span, "use `drover sql`");
  if (name == "kill") throw Error(Fault::Definition, "the command kill is not supported: there are no Hadoop jobs");
  runPendingStores();
  hasQuit_ = name == "quit" || name == "exit";
  if (name != "sh") return;
  ranShell_ = true;
  runCommand([&] {
    runShell(command.line, in_.context.settings.directory, [&](std::string_view text) { print(text); }, in_.context);
  });
}

void Interpreter::runCommand(const std::function<void()>& work) {
  if (pass_ != Pass::Run) return;
  isInCommand_ = true;
  work();
  isInCommand_ = false;
}

Relation Interpreter::named(const Command::Word& alias) {
  return binder_.bind(Operator::Input{{alias.text, alias.text, alias.span}});
}

void Interpreter::dump(const Relation& relation, const Span& span) {
  if (!prepare(relation)) return;
  runPendingStores();
  if (pass_ != Pass::Run) return;
  const NodePtr& node = relation.node;
  const Type& row = relation.row;
  if (in_.dumps == nullptr)
    return backend()->run({{node, makeDumpSink(row, node->ordered, in_.context), span}}, in_.context);

  in_.dumps->begin(row.isOpen() ? std::vector<TableField>() : tableFields(row));
  bool isWanted = true;
  Arena arena;
  std::vector<Cell> cells;
  const auto take = [&](Value tuple) {
    if (!isWanted) return;
    arena.reset();
    cells.clear();
    TextBuilder text(arena);
    for (const Value field : tuple.members()) {
      drover::print(field, text);
      cells.push_back(field.isNull() ? Cell() : text.finish());
    }
    isWanted = in_.dumps->row(cells);
  };
  backend()->run({{node, makeTupleSink(row, node->ordered, take), span}}, in_.context);
  in_.dumps->end();
}

void Interpreter::describe(const Command::Word& alias) {
  const size_t joint = alias.text.find("::");
  const Relation relation = named({alias.text.substr(0, joint), alias.span});
  if (!isSound(relation)) return;
  std::string name = relation.alias.empty() ? "@" : relation.alias;
  Type row = relation.row;
  if (joint != std::string::npos) {
    const auto inner = alias.text.substr(joint + 2);
    if (!relation.nested.contains(inner)) {
      throw Error(Fault::Definition, fmt::format("'{}' has no nested alias '{}'", name, inner), alias.span,
                  didYouMean(inner, relation.nested | std::views::keys | std::ranges::to<std::vector>()));
    }
    name += "::" + inner;
    row = relation.nested.at(inner);
  }
  print(row.isOpen() ? fmt::format("Schema for {} unknown.\n", name)
                     : fmt::format("{}: {{{}}}\n", name, drover::describe(row.fields())));
}

std::string Interpreter::explain(const Relation& relation) {
  std::string text = "Schemas:\n";
  for (const auto& step : stepsToward(relation.node, outline_.aliases)) {
    text += fmt::format("{}: {}\n", step.name,
                        step.row.isOpen() ? "unknown" : "{" + drover::describe(step.row.fields()) + "}");
  }
  return fmt::format("{}\nPlan as written:\n{}\n{}\n", text, describePlan(relation.node),
                     backend()->explain(relation.node, in_.context));
}

// EXPLAIN and ILLUSTRATE.
void Interpreter::show(const Command& command, const Span& span) {
  const Options options(command);
  // A script is only read, by an interpreter of its own.
  std::optional<Interpreter> inner;
  if (options.script) {
    Surroundings surroundings = in_;
    surroundings.isInteractive = false;
    inner.emplace(surroundings, Pass::Inspect);
    for (const auto& frame : frames_) inner->frames_.push_back(frame);
    inner->runScript(options, *options.script, true);
    if (auto errors = inner->outline().errors; !errors.empty()) throw Error(Fault::Definition, std::move(errors));
  }
  Interpreter& source = inner ? *inner : *this;
  std::vector<Relation> relations;
  if (!options.subject && !in_.isInteractive) {
    for (const auto& store : source.outline_.stores) relations.push_back({store.node->alias, store.node, store.row});
  }
  if (relations.empty()) relations.push_back(source.named(options.subject.value_or(Command::Word{"@", span})));
  std::string text;
  for (const auto& relation : relations) {
    if (!(command.name == "explain" ? source.isSound(relation) : source.prepare(relation))) {
      if (auto errors = source.outline().errors; inner && !errors.empty())
        throw Error(Fault::Definition, std::move(errors));
      continue;
    }
    if (pass_ != Pass::Run) continue;
    if (command.name == "explain") {
      text += source.explain(relation);
      continue;
    }
    auto aliases = source.outline_.aliases;
    if (!std::ranges::contains(aliases, relation.node, &PigOutline::Alias::node)) {
      aliases.push_back({relation.alias, span, relation.row, relation.node});
    }
    for (const auto& table : pig::illustrate(relation.node, aliases, *in_.backends.embedded(), in_.context))
      text += drawTable(table);
  }
  if (options.out.empty()) return print(text);
  const Path out = folder_.resolve(options.out);
  noteWritten(out, span);
  if (pass_ == Pass::Run) writeFile(std::filesystem::is_directory(out) ? out / "plan.txt" : out, text);
}

void Interpreter::registerCode(const Command& command, const Span& span) {
  const auto& words = command.words;
  const auto has = [&](size_t at, std::string_view keyword) {
    return words.size() > at + 1 && lowerCase(words[at].text) == keyword;
  };
  if (words.size() != 1 && !(has(1, "using") && (words.size() == 3 || (words.size() == 5 && has(3, "as"))))) {
    throw Error(Fault::Definition, "expected REGISTER file, or REGISTER 'file' USING language AS name", span);
  }
  const Registration added{words[0].text, words.size() > 2 ? words[2].text : "", words.size() > 4 ? words[4].text : "",
                           in_.folder};
  const auto isSame = [&](const Registration& known) {
    return known.location == added.location && known.language == added.language && known.nameSpace == added.nameSpace;
  };
  if (pass_ != Pass::Run && !added.language.empty() && findFile(added.location, searchPath()).empty() &&
      (ranShell_ || !facts_.pathsWritten.empty() || added.location.contains(kStandIn))) {
    hasQuit_ = true;  // an earlier command may fetch the file, so nothing more can be said
  } else if (std::ranges::none_of(in_.functions->registrations(), isSame)) {
    in_.functions->add(added);
  }
}

void Interpreter::set(const Command& command) {
  auto& properties = in_.context.settings.properties;
  std::vector<std::string> words;
  for (const auto& word : command.words) words.push_back(word.text);
  if (words.size() == 1 && words.front().contains('=')) {
    const size_t equals = words.front().find('=');
    words = {words.front().substr(0, equals), words.front().substr(equals + 1)};
  }
  if (words.size() > 2 && words[1] == "=") words.erase(words.begin() + 1);
  if (words.size() >= 2) {
    properties[words.front()] = fmt::format("{}", fmt::join(words.begin() + 1, words.end(), " "));
    return applyProperties(in_.context.settings);
  }
  for (const auto& [key, value] : properties) {
    if (words.empty() || key == words.front()) print(fmt::format("{}={}\n", key, value));
  }
}

void Interpreter::changeFolder(const Command& command) {
  runPendingStores();
  const Path folder =
      command.words.empty() ? in_.context.settings.directory : folder_.resolve(command.words.front().text);
  runCommand([&] {
    if (!std::filesystem::is_directory(folder)) throw Error(Fault::Environment, "no such folder: " + folder.string());
  });
  folder_.change(folder);
}

void Interpreter::onFiles(const Command& command, const Span& span) {
  std::vector<std::string> words;
  for (const auto& word : command.words) words.push_back(word.text);
  if (std::ranges::any_of(words, [&](const std::string& word) { return isRemote(word); })) {
    runPendingStores();
    if (pass_ != Pass::Run) return;
    const auto localPath = [&](const std::string& word) { return folder_.resolve(word); };
    return spark::runRemoteCommand(command.name, words, localPath, in_.backends.sparkSessions(), in_.context);
  }
  const FileCommand files(command, folder_);
  for (const auto& path : files.reads()) noteRead(path, span);
  for (const auto& path : files.changes()) noteWritten(path, span);
  if (!files.reads().empty() && !files.changes().empty()) stored_.push_back(files.changes().back());
  runPendingStores();
  std::vector<Path> stagings;
  for (const auto& output : in_.setup.outputs) stagings.push_back(output.folder);
  runCommand([&] { files.run(in_.context, stagings); });
}

void Interpreter::runScript(const Options& options, const Command::Word& file, bool sharesAliases) {
  if (frames_.size() >= kDeepestScripts) {
    hasQuit_ = pass_ != Pass::Run;
    throw Error(Fault::Definition, fmt::format("scripts run each other more than {} levels deep", kDeepestScripts));
  }
  const auto read = [&](const Command::Word& name) {
    Path path = findFile(name.text, searchPath());
    if (path.empty()) path = findFile(folder_.resolve(name.text).native(), {"/"});
    if (path.empty()) throw Error(Fault::Definition, fmt::format("cannot find the file '{}'", name.text), name.span);
    facts_.sourceFiles.push_back(path);
    return makeSource(name.text, readFile(path));
  };
  if (pass_ != Pass::Run && findFile(file.text, searchPath()).empty() && (ranShell_ || !stored_.empty())) {
    hasQuit_ = true;  // an earlier command may write it, so nothing more can be said
    return;
  }
  const Frame frame = frames_.back();
  auto parameters = frame.parameters.inner(shellFor(pass_, in_.context));
  for (const auto& name : options.files) parameters.assignFrom(read(name));
  for (const auto& assignment : options.assignments) parameters.assign(assignment);
  const auto source = read(file);
  if (sharesAliases)
    return execute(parseScript(source, parameters, frame.macros, searchPath()), parameters, frame.macros);

  runPendingStores();
  auto relations = std::exchange(environment_.relations, {});
  const bool wasInteractive = std::exchange(in_.isInteractive, false);
  const ScopeExit restore([&] {
    pending_.clear();
    environment_.relations = std::move(relations);
    in_.isInteractive = wasInteractive;
  });
  Macros macros;
  execute(parseScript(source, parameters, macros, searchPath()), parameters, macros);
  runPendingStores();
}

}  // namespace drover::pig
