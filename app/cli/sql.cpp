#include "app/cli/sql.h"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "app/cli/project_job.h"
#include "app/cli/prompt.h"
#include "app/cli/row_printer.h"
#include "app/cli/terminal.h"
#include "engine/sql/job.h"
#include "engine/tables/table_loader.h"
#include "system/ascii.h"
#include "system/interrupt.h"
#include "views/partition.h"

namespace drover {
namespace {

class SqlProgram {
 public:
  explicit SqlProgram(const Arguments& arguments)
      : arguments_(arguments),
        setup_{.observer = terminal_.observer()},
        tables_(joinProject(arguments, setup_)),
        rows_(makeRowPrinter([this](std::string_view text) { terminal_.write(text); }, isatty(STDOUT_FILENO) != 0)) {
    if (!tables_ && arguments.has("--var")) requireProjectRoot(arguments.directory);
  }

  void run() {
    const auto query = arguments_.get("query"), file = arguments_.get("--file");
    if (query && file) throw Error(Fault::Definition, "give a query or a file, not both");
    if (!query && !file && isatty(STDIN_FILENO) != 0) return runShell();
    const auto source = query  ? makeSource("query", *query)
                        : file ? makeSource(*file, readFile(arguments_.directory / *file))
                               : makeSource("standard input", readFile("/dev/stdin"));
    try {
      SqlRunner().run(scriptOf(source), setup_, rows_.get());
    } catch (const Error&) {
      terminal_.clear();
      if (!terminal_.readerLeft()) throw;
    }
  }

 private:
  SqlScript scriptOf(std::shared_ptr<const SourceText> source) {
    const auto substitute = [vars = tables_ ? tables_->project().settings.vars : Vars()](std::string_view name) {
      const Template value = Template::parseReference(name, View(), vars);
      if (!value.isPlain()) throw Error(Fault::Definition, "only vars and env.NAME can stand in ${..} here");
      return SqlSubstitution{vars.contains(trimmed(name)) ? SqlSubstitution::Kind::Text : SqlSubstitution::Kind::String,
                             value.render(Values(), Calendar())};
    };
    return {std::move(source), substitute};
  }

  std::vector<std::string> completions() {
    std::vector<std::string> words;
    for (const std::string keyword :
         {"SELECT",    "FROM",       "WHERE",  "GROUP", "ORDER",  "HAVING",   "LIMIT",   "JOIN",
          "DISTINCT",  "UNION",      "CREATE", "TABLE", "TABLES", "INSERT",   "INTO",    "OVERWRITE",
          "PARTITION", "PARTITIONS", "STORED", "DROP",  "SHOW",   "DESCRIBE", "EXPLAIN", "NPATH"}) {
      words.insert(words.end(), {keyword, lowerCase(keyword)});
    }
    words.append_range(names_);
    return words;
  }

  // Completion must not read definitions: it cannot show a mistake in them.
  void learnNames() {
    constexpr std::string_view kDefault = "default.";
    names_.clear();
    for (const View& view : tables_->project().views) {
      names_.push_back(view.table.substr(view.table.starts_with(kDefault) ? kDefault.size() : 0));
      names_.append_range(fieldNames(view.layout.fields));
      names_.append_range(fieldNames(levelFields(view)));
    }
  }

  static bool isFarewell(const std::string& text) {
    const std::string word = lowerCase(trimmed(text));
    return word == "quit" || word == "exit" || word == "quit;" || word == "exit;";
  }

  void runShell() {
    SqlShell shell(setup_);
    const auto isComplete = [](const std::string& text) { return isFarewell(text) || SqlShell::isComplete(text); };
    Prompt prompt({"sql", ".drover_sql_history", isComplete, [this] { return completions(); }});
    for (std::optional<std::string> text = ""; text && !isFarewell(*text); text = prompt.read()) {
      interruptFlag() = false;
      terminal_.clear();
      try {
        shell.run(scriptOf(makeSource("sql", *text)), *rows_);
        if (tables_) learnNames();
      } catch (const Error& error) {
        terminal_.complain(error.render());
      }
      if (tables_) tables_->release();
      terminal_.clear();
    }
  }

  const Arguments& arguments_;
  Terminal terminal_;
  JobSetup setup_;
  std::unique_ptr<ProjectTables> tables_;
  std::unique_ptr<RowReceiver> rows_;
  std::vector<std::string> names_;  // of tables and columns
};

}  // namespace

Command sqlCommand() {
  return {.name = "sql",
          .summary = "Run SQL over the project's tables; with no query, a shell",
          .examples = "  drover sql 'SELECT * FROM fleet.risk_factor LIMIT 5'\n  drover sql -f setup.sql",
          .options = {{"query", "QUERY", "Statements, separated by semicolons"},
                      {"-f,--file", "FILE", "Read the statements from this file"},
                      {"--var", "K=V", "Set a var, for ${K}", true}},
          .run = [](const Arguments& arguments) {
            std::signal(SIGPIPE, [](int) {});  // so that staging folders are still removed
            SqlProgram(arguments).run();
            return 0;
          }};
}

}  // namespace drover
