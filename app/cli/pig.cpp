#include "app/cli/pig.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <ctime>

#include "app/cli/pig_flags.h"
#include "app/cli/project_job.h"
#include "app/cli/prompt.h"
#include "app/cli/terminal.h"
#include "engine/pig/run/programs.h"
#include "engine/pig/session.h"
#include "engine/pig/text/scanning.h"
#include "engine/spark/executor.h"
#include "system/ascii.h"
#include "system/interrupt.h"

namespace drover {
namespace {

// Apache's.
enum ExitCode {
  kSuccess = 0,
  kFailure = 2,
  kPartialFailure = 3,
  kInputError = 5,  // a missing script or parameter, or a failed command
  kScriptError = 6,
  kUsageError = 7,
  kUnexpected = 8
};

std::string helpText() {
  std::string text = "Runs Pig Latin, as Apache's `pig` does.\n\nUsage: drover pig [OPTIONS] [SCRIPT]\n\n";
  for (const auto& option : pigOptions()) {
    const auto usage = option.names.starts_with('-') ? option.names + " " + option.value : option.value;
    text += fmt::format("  {:<26}{}\n", usage, option.help);
  }
  return text + "\nLong options may have one dash. Apache's options for logging and tuning are accepted and ignored.\n";
}

std::vector<std::string> completions(const pig::Session& session) {
  std::vector<std::string> words;
  for (const std::string keyword :
       {"LOAD",     "STORE",      "INTO",      "USING",     "FILTER",   "FOREACH",  "GENERATE", "FLATTEN",
        "GROUP",    "COGROUP",    "JOIN",      "CROSS",     "UNION",    "ONSCHEMA", "SPLIT",    "OTHERWISE",
        "DISTINCT", "ORDER",      "LIMIT",     "SAMPLE",    "RANK",     "CUBE",     "ROLLUP",   "STREAM",
        "THROUGH",  "ASSERT",     "DEFINE",    "REGISTER",  "IMPORT",   "MATCHES",  "DUMP",     "DESCRIBE",
        "EXPLAIN",  "ILLUSTRATE", "CHARARRAY", "BYTEARRAY", "DATETIME", "DOUBLE",   "BOOLEAN"}) {
    words.insert(words.end(), {keyword, lowerCase(keyword)});
  }
  words.insert(words.end(), {"PigStorage", "TextLoader", "JsonLoader", "JsonStorage", "HCatLoader", "HCatStorer"});
  for (const auto& function : builtInFunctions()) {
    if (function.name.starts_with("org.apache.pig.builtin."))
      words.push_back(function.name.substr(function.name.rfind('.') + 1));
  }
  if (session.interpreter() == nullptr) return words;
  const auto& environment = session.interpreter()->environment();
  for (const auto& definition : environment.definitions) words.push_back(definition.first);
  for (const auto& [alias, relation] : environment.relations) {
    words.push_back(alias);
    for (const auto& field : relation.row.fields()) words.push_back(field.name);
  }
  return words;
}

void runGrunt(pig::Session& session, Terminal& terminal, ProjectTables* tables) {
  const auto takesPaths = [](const std::string& word) {
    return pig::isCommandWord(word) && word != "dump" && word != "describe" && word != "explain" &&
           word != "illustrate";
  };
  Prompt prompt(
      {"grunt", ".drover_pig_history", pig::isCompleteInput, [&] { return completions(session); }, takesPaths});
  while (session.interpreter() == nullptr || !session.interpreter()->hasQuit()) {
    terminal.clear();
    if (tables != nullptr) tables->release();
    const auto text = prompt.read();
    if (!text) return;
    interruptFlag() = false;
    terminal.clear();
    try {
      if (tables != nullptr) tables->resume();
      session.feed(makeSource("grunt", *text));
    } catch (const Error& error) {
      terminal.complain(error.render());
    }
  }
}

std::shared_ptr<const SourceText> readScript(const PigFlags& flags, const Path& directory) {
  if (flags.text) return makeSource("-e", *flags.text);
  if (flags.script.empty()) return makeSource("standard input", readFile("/dev/stdin"));
  if (const auto ending = Path(flags.script).extension(); ending == ".py" || ending == ".js" || ending == ".groovy") {
    throw Error(Fault::Definition, "Pig embedded in another language is not supported");
  }
  return makeSource(flags.script, readFile(directory / flags.script));
}

// The statements that Pig runs before any others.
std::shared_ptr<const SourceText> readPrelude(const Settings& settings) {
  const auto named = settings.properties.find("pig.load.default.statements");
  const char* home = std::getenv("HOME");
  if (named == settings.properties.end() && home == nullptr) return nullptr;
  const Path path = named == settings.properties.end() ? Path(home) / ".pigbootup" : settings.directory / named->second;
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) ? makeSource(path, readFile(path)) : nullptr;
}

class PigProgram {
 public:
  int run(const Arguments& arguments) {
    try {
      start(arguments);
      terminal_.clear();
      return kSuccess;
    } catch (const Error& error) {
      if (!terminal_.readerLeft()) terminal_.complain(error.render());
      writeLog(error);
      return exitCode(error);
    } catch (const std::exception& error) {
      terminal_.complain(fmt::format("error: {}\n", error.what()));
      return kUnexpected;
    }
  }

 private:
  void start(const Arguments& arguments) {
    using enum PigFlags::Action;
    std::signal(SIGPIPE, [](int) {});  // so that staging folders are still removed
    setup_.observer = terminal_.observer();
    tables_ = joinProject(arguments, setup_);
    flags_ = readPigFlags(arguments, setup_);
    if (flags_.action == Help) return terminal_.write(helpText());
    if (flags_.action == Version)
      return terminal_.write("drover " DROVER_VERSION ", for the language of Apache Pig version 0.17.0\n");
    for (const auto& word : flags_.surplus)
      terminal_.complain(fmt::format("warning: ignoring '{}' after the script\n", word));
    stage_ = kInputError;
    const bool isShell = flags_.script.empty() && !flags_.text && flags_.action == Run && isatty(STDIN_FILENO) != 0;
    const auto source = isShell ? nullptr : readScript(flags_, arguments.directory);

    session_.emplace(setup_, backends_, Path(), pig::Pass::Run);
    auto& surroundings = session_->surroundings();
    if (!flags_.script.empty()) surroundings.lastResort = (arguments.directory / flags_.script).parent_path();
    auto& parameters = session_->parameters();
    for (const auto& file : flags_.parameterFiles)
      parameters.assignFrom(makeSource(file, readFile(arguments.directory / file)));
    for (const auto& assignment : flags_.parameters) parameters.assign(assignment);
    if (flags_.action == DryRun) return dryRun(source);

    stage_ = kScriptError;
    const auto prelude = readPrelude(setup_.settings);
    if (isShell && prelude) session_->feed(prelude);
    if (isShell) return runGrunt(*session_, terminal_, tables_.get());
    session_->setPrelude(prelude);
    if (flags_.action == Run) {
      session_->run(source);
      return;
    }
    const auto& interpreter = session_->inspect(source);
    for (const auto& warning : interpreter.outline().warnings) terminal_.complain(warning.render("warning"));
    pig::throwMistakes(interpreter);
    terminal_.complain(source->name + " syntax OK\n");
  }

  void dryRun(const std::shared_ptr<const SourceText>& source) {
    std::vector<pig::Parameters::Undefined> undefined;
    const auto text = session_->parameters().expand(pig::wholeOf(source), undefined).text;
    if (!undefined.empty()) throw Error(Fault::Definition, {undefined.front().diagnostic});
    if (flags_.script.empty()) return terminal_.write(text);
    writeFile(setup_.settings.directory / (flags_.script + ".substituted"), text);
    terminal_.complain(fmt::format("the substituted script is in {}.substituted\n", flags_.script));
  }

  int exitCode(const Error& error) const {
    const auto* interpreter = session_ ? session_->interpreter() : nullptr;
    if (interpreter == nullptr) return stage_;
    if (interpreter->tally().failed > 0) return interpreter->tally().done > 0 ? kPartialFailure : kFailure;
    if (error.fault() == Fault::Cancelled) return kFailure;
    return interpreter->hasFailedCommand() || !interpreter->outline().parameters.empty() ? kInputError : stage_;
  }

  void writeLog(const Error& error) {
    if (flags_.logFile.empty()) return;
    Path path = setup_.settings.directory / flags_.logFile;
    try {
      if (std::filesystem::is_directory(path)) path /= fmt::format("pig_{}.log", std::time(nullptr));
      File::open(path, O_WRONLY | O_CREAT | O_APPEND).write(error.render());
    } catch (const Error& failure) {
      terminal_.complain(failure.render());
    }
  }

  Terminal terminal_;
  JobSetup setup_;
  std::unique_ptr<ProjectTables> tables_;
  PigFlags flags_;
  pig::Backends backends_;
  std::optional<pig::Session> session_;
  ExitCode stage_ = kUsageError;  // what a failure now would mean
};

}  // namespace

Command pigCommand() {
  return {.name = "pig",
          .summary = "Run a Pig script, as Apache's pig does; with no script, a Grunt shell",
          .examples = "  drover pig -p day=2024-01-31 report.pig",
          .options = pigOptions(),
          .run = [](const Arguments& arguments) { return PigProgram().run(arguments); },
          .parsesItself = true};
}

Command sparkTaskCommand() {
  return {.name = "spark-task", .run = [](const Arguments&) {
            spark::serveTask(pig::programFrom);
            return 0;
          }};
}

}  // namespace drover
