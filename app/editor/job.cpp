#include "app/editor/job.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "app/editor/answers.h"
#include "app/editor/scripts.h"
#include "app/lineage/lineage.h"
#include "app/lineage/survey.h"
#include "engine/import/import.h"
#include "scheduler/project_catalog.h"
#include "scheduler/project_tables.h"
#include "system/interrupt.h"
#include "views/partition.h"

namespace drover {
namespace {

constexpr int64_t kResultRows = 1000, kMostResultRows = 100'000;

// Should the daemon be killed, nothing else would end this process and those that its script started.
void followLifeline(std::atomic<bool>& cancelled) {
  std::thread([&cancelled] {
    for (char byte = 0; ::read(kJobLifeline, &byte, 1) < 0 && errno == EINTR;) {
    }
    cancelled = true;
    std::this_thread::sleep_for(kJobGrace);
    ::kill(0, SIGKILL);
  }).detach();
}

class Job {
 public:
  Job(const ProjectOptions& options, const Json& request, JobEvents& events, const std::atomic<bool>& cancelled)
      : options_(options),
        request_(request),
        events_(events),
        scheduler_(options),
        project_(scheduler_.project()),
        setup_{engineSettings(*project_), events.observer(*project_, cancelled), project_->settings.engine} {}

  const Project& project() const { return *project_; }

  Json perform() {
    const auto& kind = request_["job"].string();
    if (kind == "rows") return rows();
    if (kind == "tables") return tables();
    if (kind == "lineage")
      return traceLineage(scheduler_, {&requireView(*project_, request_["view"].string())}, Direction::BothWays).json();
    if (kind == "preview" || kind == "import") return import(kind == "preview");
    return script(kind);
  }

 private:
  Json rows() {
    const auto selections = parsePatterns(*project_, {request_["pattern"].string()}, nowInMillis() / 1000);
    if (selections.size() != 1) throw Error(Fault::Definition, "this needs a pattern of one view");
    ProjectCatalog catalog(project_);
    Context context(setup_.settings, setup_.observer);
    RowCollector page(request_["limit"].integer(), request_["offset"].integer());
    readTable(catalog.select(selections.front()), context, page);
    return rowsJson(page.columns, page.rows, page.more, *project_);
  }

  Json tables() {
    Survey survey(project_);
    Json::Array tables;
    for (const auto& view : project_->views)
      tables.push_back(Json::object({{"name", view.table}, {"fields", fieldsJson(survey.columnsOf(view))}}));
    return Json::object({{"tables", tables}});
  }

  Json import(bool previewOnly) {
    ImportOptions options{request_["file"].string()};
    for (const auto& column : request_["columns"].items()) {
      const auto& type = column["type"].string();
      options.columns.push_back(column["name"].string() + (type.empty() ? "" : ":" + type));
    }
    options.encoding = request_["encoding"].string();
    if (!request_["delimiter"].isNull()) options.delimiter = request_["delimiter"].string();
    if (!request_["header"].isNull()) options.header = request_["header"].boolean();
    if (!request_["decimalMark"].isNull()) options.decimalMark = choice("decimalMark", ".", ",") ? '.' : ',';
    if (!request_["dateOrder"].isNull())
      options.dateOrder = choice("dateOrder", "dayFirst", "monthFirst") ? DateOrder::DayFirst : DateOrder::MonthFirst;

    Context context(setup_.settings, setup_.observer);
    if (previewOnly) {
      const auto preview = previewImport(options, context);
      return rowsJson(preview.layout.fields, preview.rows, false, *project_)
          .set("rowCount", preview.rowCount)
          .set("notes", preview.notes);
    }
    const auto& table = request_["table"].string();
    ProjectTables tables(options_);
    importFile(options, table, request_["description"].string(), tables, context);
    std::filesystem::remove(options.file);
    return Json::object({{"view", loadProject(options_)->findTable(table)->name}});
  }

  // Whether a member is the first of its two possible values.
  bool choice(std::string_view key, std::string_view first, std::string_view second) const {
    const auto& value = request_[key].string();
    if (value != first && value != second)
      throw Error(Fault::Definition, fmt::format("`{}` is \"{}\" or \"{}\"", key, first, second));
    return value == first;
  }

  Json script(const std::string& action) {
    const auto kind = choice("language", "pig", "sql") ? Transformation::Kind::Pig : Transformation::Kind::Sql;
    const auto &text = request_["text"].string(), &name = request_["file"].string();
    const auto examine = [&](const BoundScript& script, const JobSetup& setup) {
      return action == "check" ? checkScript(script, setup, *project_)
                               : illustrateScript(script, setup, *project_, request_["alias"].string());
    };
    const auto view = std::ranges::find_if(project_->views, [&](const View& each) {
      return !name.empty() && each.transformation && each.transformation->scriptFile == project_->root / name;
    });
    if (view != project_->views.end()) {
      if (action == "run")
        throw Error(Fault::Definition, fmt::format("this is the script of {}: materialize that view", view->name));
      Survey survey(project_);
      std::optional<ProjectCatalog> withRows;
      auto job = survey.jobOf(*view, action == "check" ? std::nullopt : newestValues(*view), text);
      job.setup.observer = setup_.observer;
      if (action != "check") job.setup.catalog = &withRows.emplace(project_);
      return examine(job.script, job.setup);
    }

    BoundScript script{kind, makeSource(name.empty() ? "script" : name, text),
                       name.empty() ? project_->root : (project_->root / name).parent_path()};
    for (const auto& [var, value] : project_->settings.vars) {
      if (!value.contains("${secret.")) script.parameters[var] = value;
    }
    ProjectTables tables(options_);
    setup_.catalog = &tables;
    setup_.editor = &tables;
    if (action != "run") return examine(script, setup_);
    const auto limit =
        request_["limit"].isNull() ? kResultRows : std::clamp<int64_t>(request_["limit"].integer(), 0, kMostResultRows);
    runScript(script, setup_, *project_, limit, events_);
    return {};
  }

  // Of the latest partition that has something to read.
  std::optional<Values> newestValues(const View& view) {
    std::optional<std::string> key;
    for (const auto& each : scheduler_.status({view.name})) {
      if (each.status != Status::NoData && each.status != Status::Kept)
        key = std::max(key.value_or(each.key), each.key);
    }
    return key ? std::optional(valuesOf(*key)) : std::nullopt;
  }

  const ProjectOptions& options_;
  const Json& request_;
  JobEvents& events_;
  Scheduler scheduler_;
  std::shared_ptr<const Project> project_;
  JobSetup setup_;
};

}  // namespace

void serveJob(const ProjectOptions& options) {
  if (::fcntl(kJobEvents, F_SETFD, FD_CLOEXEC) != 0 || ::fcntl(kJobLifeline, F_SETFD, FD_CLOEXEC) != 0 ||
      ::getpgrp() != ::getpid()) {
    throw Error(Fault::Definition, "only the daemon runs this command");
  }
  auto& cancelled = interruptFlag();
  followLifeline(cancelled);
  JobEvents events(File(kJobEvents, "the daemon's pipe"));
  const auto request = Json::parse(readFile("/dev/stdin"));
  std::optional<Job> job;
  Json last;
  try {
    last = Json::object().set("answer", job.emplace(options, request, events, cancelled).perform());
  } catch (const std::exception& error) {
    const Project none;
    last = failureJson(error, job ? job->project() : none);
  }
  events.send(last.set("done", true));
}

}  // namespace drover
