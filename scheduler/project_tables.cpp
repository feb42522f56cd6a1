#include "scheduler/project_tables.h"

#include <fmt/format.h>

#include "engine/storage/locations.h"
#include "scheduler/planning/location.h"
#include "scheduler/table_declaration.h"
#include "scheduler/table_publisher.h"
#include "system/file_stamp.h"
#include "views/settings_reader.h"

namespace drover {
namespace {

namespace fs = std::filesystem;

const std::string& fileOf(const View& view) { return view.file->source->name; }

bool holdsTheSame(const View& a, const View& b) {
  return storedName(a) == storedName(b) && packLayout(a.layout) == packLayout(b.layout) && !a.location && !b.location;
}

Error overtaken(const View& view) {
  return {Fault::Environment,
          fmt::format("another command changed table {} meanwhile, so nothing was written", view.table),
          {},
          "run the statement again"};
}

// Each environment has its own data, but all share the view's file.
void requireUnusedElsewhere(const View& view, const Project& project) {
  if (view.location && !project.environment.empty()) {
    throw Error(Fault::Definition, fmt::format("all environments read table {} at its location", view.table), {},
                "run the statement without --env");
  }
  std::vector<std::string> environments{""};
  for (const Yaml& each : Yaml(*project.settings.file)["environments"].entries()) environments.push_back(each.key());
  for (const std::string& other : environments) {
    if (other == project.environment) continue;
    if (Store(stateFolderOf(project.root, other), Store::Mode::Read).storedNames(view.name).empty()) continue;
    throw Error(Fault::Definition,
                fmt::format("table {} has data in the environment {}, which shares {}", view.table,
                            other.empty() ? "default" : other, fileOf(view)),
                {},
                fmt::format("use another name, or INSERT OVERWRITE; `drover {}drop {}` removes that data",
                            other.empty() ? "" : "--env " + other + " ", view.name));
  }
}

}  // namespace

class ProjectTables::Write : public TableWrite {
 public:
  enum class Kind : uint8_t { Append, Overwrite, Create, Replace };

  Write(ProjectTables& tables, View view, Kind kind)
      : tables_(tables), publisher_(tables.project_, std::move(view), tables.patience_), kind_(kind) {}

  Path stage(const std::vector<std::string>& partitionValues) override { return publisher_.stage(partitionValues); }

  void commit() override {
    tables_.change(kind_ == Kind::Overwrite || kind_ == Kind::Replace,
                   [&] { kind_ >= Kind::Create ? create() : fill(); });
  }

 private:
  void fill() {
    const View& view = publisher_.view();
    if (!holdsTheSame(view, tables_.sourceView(view.table))) throw overtaken(view);
    if (kind_ == Kind::Overwrite && publisher_.wasOvertaken()) throw overtaken(view);
    publisher_.publish(kind_ == Kind::Append ? WriteMode::Append : WriteMode::Overwrite);
  }

  // The file comes last, so that nobody finds the table without its rows.
  void create() {
    const View& view = publisher_.view();
    const View* old = tables_.replacedBy(view, kind_ == Kind::Replace);
    if (old && view.levels.empty() && holdsTheSame(view, *old)) return publisher_.publish(WriteMode::Overwrite);
    if (old && !holdsTheSame(view, *old)) requireUnusedElsewhere(*old, tables_.project());
    if (old) tables_.remove(*old);
    publisher_.publish(WriteMode::Overwrite);
    const Path file = tables_.options_.root / fileOf(view);
    fs::create_directories(file.parent_path());
    replaceFile(file, view.file->source->text);
  }

  ProjectTables& tables_;
  TablePublisher publisher_;
  Kind kind_;
};

ProjectTables::ProjectTables(ProjectOptions options, Patience patience)
    : options_(std::move(options)), patience_(std::move(patience)) {}

const Project& ProjectTables::project() {
  if (!project_) project_ = loadProject(options_);
  return *project_;
}

ProjectCatalog& ProjectTables::catalog() {
  project();
  hasRead_ = true;
  return catalog_ ? *catalog_ : catalog_.emplace(project_, patience_);
}

void ProjectTables::release() {
  catalog_.reset();
  project_.reset();
}

void ProjectTables::resume() {
  if (hasRead_) catalog();
}

std::vector<std::string> ProjectTables::tableNames() { return catalog().tableNames(); }

std::optional<Table> ProjectTables::findTable(std::string_view name) { return catalog().findTable(name); }

void ProjectTables::willRead(const Path& path) {
  if (mayOverlap(path, project().settings.warehouse)) catalog();
}

const View& ProjectTables::sourceView(std::string_view table) {
  const View* view = project().findTable(table);
  if (!view) throw Error(Fault::Definition, fmt::format("there is no table '{}'", table));
  if (view->broken) project().requireValid();
  if (view->isSource()) return *view;
  throw Error(Fault::Definition, fmt::format("table {} is computed, so only its view can change it", view->table), {},
              fmt::format("edit {}; `drover drop {}` removes its data", fileOf(*view), view->name));
}

// Throws unless the new view's name, file and folder are free, or those of the view that it gives.
const View* ProjectTables::replacedBy(const View& view, bool replaces) {
  const View* old = project().findTable(view.table);
  if (old && !replaces)
    throw Error(Fault::Definition, fmt::format("table {} exists already, in {}", old->table, fileOf(*old)));
  if (old) sourceView(view.table);
  if (const View* other = project().findView(view.name); other && other != old) {
    throw Error(Fault::Definition, fmt::format("{} declares another table already", fileOf(*other)));
  }
  const Path folder = project().folderOf(view);
  const bool isOlds = old && old->name == view.name && !old->location &&
                      !(view.levels.empty() && old->levels.empty() && isForeign(folder, nullptr));
  if (!view.location && !isOlds && !visibleFiles(folder / "*").value_or(std::vector<Path>()).empty()) {
    throw Error(
        Fault::Definition, fmt::format("{} holds files already", project().shortPath(folder)), {},
        fmt::format("move them away; if a view left them, `drover drop --undeclared {}` removes them", view.name));
  }
  return old;
}

std::unique_ptr<TableWrite> ProjectTables::create(const TableDefinition& definition) {
  View view = declareTable(definition, project());
  replacedBy(view, definition.replaces);
  return std::make_unique<Write>(*this, std::move(view),
                                 definition.replaces ? Write::Kind::Replace : Write::Kind::Create);
}

void ProjectTables::checkWritable(const Table& table) {
  const View& view = sourceView(table.name);
  if (!view.location) return;
  throw Error(Fault::Definition, fmt::format("table {} only reads the files at its location", view.table), {},
              "put further files there, or write into a table without a location");
}

std::unique_ptr<TableWrite> ProjectTables::write(const Table& table, WriteMode mode) {
  checkWritable(table);
  return std::make_unique<Write>(*this, sourceView(table.name),
                                 mode == WriteMode::Append ? Write::Kind::Append : Write::Kind::Overwrite);
}

void ProjectTables::drop(const Table& table) {
  sourceView(table.name);
  change(true, [&] {
    const View& view = sourceView(table.name);
    requireUnusedElsewhere(view, project());
    remove(view);
  });
}

void ProjectTables::remove(const View& view) {
  TablePublisher(project_, view, patience_).removeAll();
  const Path file = options_.root / fileOf(view);
  fs::remove(file);
  std::error_code notEmpty;
  if (file.parent_path() != options_.root / "views") fs::remove(file.parent_path(), notEmpty);
}

// A build's workers read without the readers' lock. Added files leave theirs in place; any other change waits for them.
void ProjectTables::change(bool removesFiles, const std::function<void()>& work) {
  const Path state = project().settings.state;
  release();
  {
    const Lock builds = removesFiles ? lockBuilds(state, patience_) : Lock();
    const Lock writers = Lock::take(state / "tables.lock", Lock::Mode::Exclusive, patience_);
    work();
    release();
  }
  resume();
}

}  // namespace drover
