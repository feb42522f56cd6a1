#include "scheduler/exports/dispatch.h"

#include <fmt/format.h>

#include <cmath>
#include <thread>

#include "scheduler/planning/territory.h"
#include "scheduler/project_catalog.h"
#include "scheduler/running/run_log.h"
#include "scheduler/running/worker.h"
#include "scheduler/view_table.h"
#include "system/paths.h"
#include "views/partition.h"

namespace drover {
namespace {

using State = ExportStatus::State;
using Account = ExportLedger::Account;

constexpr int64_t kUnattendedPause = 30'000;  // milliseconds before a failed export is tried again unasked
constexpr int64_t kLongestUnrecorded = 200;
constexpr double kLongestRetryDelay = 3600;
constexpr auto kTick = std::chrono::milliseconds(20);

struct Task {
  const GraphNode* node = nullptr;
  Account* account = nullptr;
  std::string earlierFailure;

  ExportRecord& record() const { return account->records[node->key]; }
};

class Dispatch {
 public:
  Dispatch(Sitting& sitting, const Request& request, const BuildEvents& events, const std::string& runId)
      : sitting_(sitting),
        graph_(sitting.graph),
        project_(graph_.project()),
        request_(request),
        events_(events),
        runId_(runId),
        territory_(project_) {}

  void run() {
    // A crash may leave the target with the old rows or the new, so until the end neither counts as exported.
    std::vector<Task> tasks = due();
    for (const Task& task : tasks) task.record() = {};
    unrecorded_ = tasks;
    commit();
    for (unsigned round = 0; !tasks.empty() && pauseBefore(round); ++round) {
      Worker worker;
      std::vector<Task> again;
      for (const Task& task : tasks) {
        if (isStopping()) break;
        if (!attempt(task, round, worker)) again.push_back(task);
        announce(*task.node);
      }
      tasks = std::move(again);
      commit();
    }
  }

 private:
  bool isCancelled() const { return request_.cancelled && *request_.cancelled; }
  bool isStopping() const { return isCancelled() || (request_.yield && *request_.yield); }

  void announce(const GraphNode& node) const {
    PartitionStatus status = graph_.statusOf(node);
    status.ran = false;  // its run has been told of already
    events_.changed(status);
  }

  std::vector<Task> due() {
    std::vector<Task> tasks;
    for (const GraphNode* node : graph_.nodes() | std::views::reverse) {
      for (Account& account : graph_.exports().accountsOf(*node->view)) {
        const ExportStatus status = ExportLedger::statusOf(account, *node);
        const bool again = node->selected && (request_.reexport || request_.force);
        const bool retried = status.state == State::Failed &&
                             (!request_.unattended || nowInMillis() - account.records[node->key].at > kUnattendedPause);
        if (node->paused || !(status.state == State::Pending || retried || (status.state == State::Exported && again)))
          continue;
        tasks.push_back({node, &account, status.reason});
      }
    }
    return tasks;
  }

  bool pauseBefore(unsigned round) const {
    const double seconds =
        round == 0 ? 0 : std::min(std::ldexp(project_.settings.retryDelay, int(round) - 1), kLongestRetryDelay);
    const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
    while (!isStopping() && std::chrono::steady_clock::now() < end) std::this_thread::sleep_for(kTick);
    return !isStopping();
  }

  Path pathOf(const Export& definition, const std::string& key) const {
    const Values values = valuesOf(key);
    const std::string location = definition.target.render(
        [&](const Piece& piece) { return valueInPath(piece, values, project_.settings.calendar); });
    return normalPath(project_.root / shortLocation(project_, location));
  }

  // A format such as `${day:%Y-%m}` gives several partitions one file.
  void claimFile(const Task& task, const Path& path) {
    const Export& definition = task.account->definition;
    const auto [owners, isNew] = owners_.try_emplace(task.account);
    for (const auto& key : std::views::keys(task.account->records) | std::views::take(isNew ? SSIZE_MAX : 0)) {
      owners->second.emplace(pathOf(definition, key), key);
    }
    for (auto [owner, end] = owners->second.equal_range(path); owner != end; ++owner) {
      if (owner->second == task.node->key) continue;
      throw Error(Fault::Definition, fmt::format("{} is also the file of {}", project_.shortPath(path),
                                                 partitionName(task.node->view->name, owner->second)));
    }
  }

  Path checkedPath(const Task& task) {
    const Export& definition = task.account->definition;
    Path path = pathOf(definition, task.node->key);
    try {
      territory_.checkWrite(path, definition.span);
    } catch (const Error& error) {
      throw Error(error.fault(), error.what(), definition.span, "export into a folder of its own");
    }
    if (definition.writesFiles()) claimFile(task, path);
    return path;
  }

  Shipment shipmentOf(const Task& task) {
    const Export& definition = task.account->definition;
    const View& view = *task.node->view;
    const ViewBinding binding{project_, view, valuesOf(task.node->key)};
    const bool isPath = definition.writesFiles() || definition.kind == Export::Kind::Sqlite;
    Shipment shipment{definition.kind, isPath ? checkedPath(task).string() : binding.render(definition.target),
                      definition.table, definition.format, definition.verbatim};
    for (const Level& level : view.levels) shipment.environment[level.field.name] = binding.render(level.value);
    for (const auto& [name, value] : definition.environment) shipment.environment[name] = binding.render(value);
    for (const auto& [parameter, value] : std::views::zip(view.parameters, binding.values)) {
      shipment.keys.emplace_back(parameter.name, value);
    }
    shipment.data = tableOf(project_, graph_.shelfOf(*task.node), {task.node}, sitting_.store, nullptr);
    return shipment;
  }

  std::optional<Failure> ship(const Task& task, Worker& worker, RunLog& log) {
    const Export& definition = task.account->definition;
    const auto note = [&](std::string_view line) {
      const std::string masked = project_.mask(fmt::format("export {}: {}", definition.name, line));
      log.add(masked);
      events_.log(task.node->name(), masked);
    };
    try {
      // No build runs now, but another command may insert into a table.
      const Lock swaps = task.node->view->isSource() ? sitting_.publisher.lockForReading() : Lock();
      WorkOrder order{.timezone = project_.settings.timezone, .span = definition.span};
      order.setup.settings = engineSettings(project_);
      order.shipment = shipmentOf(task);
      return worker.perform(order, {definition.timeout, [this] { return isCancelled(); }, note, [](double) {}}).failure;
    } catch (const std::exception&) {
      return Failure::ofCurrentException();
    }
  }

  // Whether that was the last.
  bool attempt(const Task& task, unsigned round, Worker& worker) {
    const Export& definition = task.account->definition;
    const std::string name = task.node->name();
    HistoryEntry entry = HistoryEntry::now(task.node->view->name, task.node->key, "exported", definition.name);
    RunLog log;
    const auto failure = ship(task, worker, log);
    if (failure && failure->fault == Fault::Cancelled) return true;
    const std::string summary = failure ? project_.mask(failure->summary) : "";
    if (failure && failure->fault == Fault::Environment && round < definition.retries) {
      events_.log(name, fmt::format("export {}: {}; trying again", definition.name, summary));
      return false;
    }
    if (failure) {
      const std::string details = project_.mask(failure->details);
      entry.event = "export failed";
      entry.reason += ": " + summary;
      log.add(details.substr(0, details.size() - 1));
      events_.failed(fmt::format("{}: export {}", name, definition.name), details);
    } else {
      events_.log(name, "exported to " + definition.name);
    }
    // `logs` shows the last entry with a run, which should be the build's unless the export has had trouble.
    if (failure || !task.earlierFailure.empty()) entry.runId = runId_;
    entry.log = log.text();
    entry.seconds = static_cast<double>(nowInMillis() - entry.startedAt) / 1000;
    // A long outage must not push all else out of the history.
    if (!failure || !request_.unattended || summary != task.earlierFailure) history_.push_back(std::move(entry));
    task.record() = {ExportLedger::contentOf(definition, *task.node), nowInMillis(), summary};
    unrecorded_.push_back(task);
    if (nowInMillis() - committedAt_ > kLongestUnrecorded) commit();
    return true;
  }

  void commit() {
    if (unrecorded_.empty()) return;
    auto transaction = sitting_.store.write();
    for (const Task& task : std::exchange(unrecorded_, {})) {
      sitting_.store.putExport(graph_.idOf(*task.node), task.account->definition.name, task.record());
    }
    for (const auto& entry : std::exchange(history_, {})) sitting_.store.addHistory(entry, project_.settings.keepLogs);
    transaction.commit();
    committedAt_ = nowInMillis();
  }

  Sitting& sitting_;
  Graph& graph_;
  const Project& project_;
  const Request& request_;
  const BuildEvents& events_;
  const std::string& runId_;
  Territory territory_;
  std::map<const Account*, std::multimap<Path, std::string>> owners_;  // partition keys by their files
  std::vector<Task> unrecorded_;
  std::vector<HistoryEntry> history_;
  int64_t committedAt_ = 0;
};

}  // namespace

std::string runExports(Sitting& sitting, const Request& request, const BuildEvents& events, const std::string& runId) {
  Dispatch(sitting, request, events, runId).run();
  for (const GraphNode* node : sitting.graph.nodes()) {
    for (const ExportStatus& status : sitting.graph.exports().statusesOf(*node)) {
      if (status.state == State::Failed) return fmt::format("{}: {}", node->name(), status.text());
    }
  }
  return {};
}

}  // namespace drover
