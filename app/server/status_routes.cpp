// How things stand, from the daemon's board.
#include <fmt/format.h>

#include <algorithm>

#include "app/daemon/daemon.h"
#include "app/editor/answers.h"
#include "app/server/route.h"
#include "views/partition.h"

namespace drover {
namespace {

using namespace std::chrono_literals;

constexpr size_t kQuickPartitions = 1000;  // more are left to a thread
constexpr auto kHeartbeat = 25s;
constexpr auto kBetweenEvents = 200ms;

Json countsJson(const StatusCounts& counts) {
  Json::Object members;
  for (size_t status = 0; status < kStatusCount; ++status) {
    const auto count = counts.byStatus.at(status);
    if (count > 0) members.emplace_back(nameOf(static_cast<Status>(status)), count);
  }
  return Json::object(std::move(members));
}

// One page of the partitions that are shown to it in order.
class PartitionPage {
 public:
  explicit PartitionPage(const ApiCall& call)
      : offset_(call.count("offset", 0, kMaxPartitions)), limit_(call.count("limit", kMaxPartitions, kMaxPartitions)) {
    const auto names = call.request.parameter("status").value_or("");
    if (names.empty()) return;
    for (const auto name : splitPattern(names, ",")) statuses_.insert(parseStatus(name));
  }

  // `json` gives the partition's text.
  void add(Status status, const auto& json) {
    ++seen_;
    if (!statuses_.empty() && !statuses_.contains(status)) return;
    if (total_ >= offset_ && total_ - offset_ < limit_) body_.append(total_ == offset_ ? "" : ",") += json();
    ++total_;
  }

  // Counts a whole view at once, if none of it would be on the page.
  bool passOver(const StatusCounts& counts) {
    size_t wanted = statuses_.empty() ? counts.total() : 0;
    for (const auto status : statuses_) wanted += counts.of(status);
    if (wanted > 0 && total_ + wanted > offset_ && total_ < offset_ + limit_) return false;
    total_ += wanted;
    return true;
  }

  size_t seen() const { return seen_; }
  http::Response finish() {
    return {200, "application/json", std::move(body_) + fmt::format(R"(],"total":{}}})", total_)};
  }

 private:
  size_t offset_, limit_, seen_ = 0, total_ = 0;
  std::set<Status> statuses_;
  std::string body_ = R"({"views":[)";
};

bool newestFirst(const ApiCall& call) {
  const auto order = call.request.parameter("order").value_or("asc");
  if (order != "asc" && order != "desc") throw Refused(400, "`order` is asc or desc");
  return order == "desc";
}

// Nothing if the pattern names partitions that the daemon has no reason to track, or if `quickly` cannot be done.
std::optional<http::Response> viewsFromBoard(Daemon& daemon, const ApiCall& call, bool quickly) {
  const auto& board = daemon.board();
  const auto project = daemon.scheduler().project();
  const auto selections = parsePatterns(*project, call.patterns(), nowInMillis() / 1000);
  size_t cost = 0;
  for (const auto& selection : selections) cost += board.costOf(selection);
  if (quickly && (!board.ready() || cost > kQuickPartitions)) return std::nullopt;

  PartitionPage page(call);
  for (const auto& selection : selections) {
    const bool open = !selection.parts.empty() && std::ranges::all_of(selection.parts, &ValueSet::all);
    if (open && page.passOver(board.countsOf(*selection.view))) continue;
    const size_t before = page.seen();
    board.forEach(selection, newestFirst(call), [&](const Board::Entry& entry) {
      page.add(entry.partition().status, [&]() -> const auto& { return entry.json(); });
    });
    if (static_cast<double>(page.seen() - before) < sizeOf(selection).value_or(0)) return std::nullopt;
  }
  return page.finish();
}

http::Response views(Daemon& daemon, const ApiCall& call) {
  daemon.board().awaitReady();
  if (auto response = viewsFromBoard(daemon, call, false)) return std::move(*response);
  auto partitions = daemon.scheduler().status(call.patterns());
  std::ranges::sort(partitions, [descending = newestFirst(call)](const PartitionStatus& a, const PartitionStatus& b) {
    return a.view != b.view ? a.view < b.view : descending ? KeyOrder()(b.key, a.key) : KeyOrder()(a.key, b.key);
  });
  PartitionPage page(call);
  for (const auto& partition : partitions) page.add(partition.status, [&] { return partition.json().text(); });
  return page.finish();
}

Json status(Daemon& daemon) {
  const auto project = daemon.scheduler().project();
  StatusCounts all;
  for (const auto& [view, counts] : daemon.board().counts()) {
    std::ranges::transform(all.byStatus, counts.byStatus, all.byStatus.begin(), std::plus());
  }
  return Json::object({{"project", project->root.filename().string()},
                       {"environment", project->environment},
                       {"ready", daemon.board().ready()},
                       {"counts", countsJson(all)},
                       {"paused", daemon.paused()},
                       {"problems", diagnosticsJson(daemon.problems(), *project)},
                       {"trouble", daemon.trouble()}});
}

// Finding the edges binds every script, so they are kept for as long as the definitions.
class Graph {
 public:
  Json describe(Daemon& daemon) {
    const std::lock_guard lock(mutex_);
    if (auto project = daemon.scheduler().project(); project != project_) {
      std::vector<std::set<std::string>> inputs(project->views.size());
      for (const auto& edge : daemon.scheduler().edges(project)) inputs[edge.to->index].insert(edge.from->name);
      inputs_ = std::move(inputs);
      project_ = std::move(project);
    }
    std::set<const View*> paused;
    for (const auto& selection : daemon.pausedIn(*project_)) paused.insert(selection.view);
    auto counts = daemon.board().counts();
    Json::Array views;
    for (const auto& view : project_->views) {
      const auto& inputs = inputs_[view.index];
      views.push_back(Json::object({{"name", view.name},
                                    {"description", project_->mask(view.description)},
                                    {"kind", kindOf(view)},
                                    {"status", nameOf(counts[view.name].summary())},
                                    {"counts", countsJson(counts[view.name])},
                                    {"dependsOn", Json::Array(inputs.begin(), inputs.end())},
                                    {"paused", paused.contains(&view)}}));
    }
    return Json::object().set("views", std::move(views));
  }

 private:
  static std::string_view kindOf(const View& view) {
    if (view.transformation) return nameOf(view.transformation->kind);
    return view.producer ? "output" : view.location ? "source" : "table";
  }

  std::mutex mutex_;
  std::shared_ptr<const Project> project_;
  std::vector<std::set<std::string>> inputs_;
};

// One year of a view, by day or month.
Json calendar(Daemon& daemon, const ApiCall& call) {
  const auto project = daemon.scheduler().project();
  const auto& view = requireView(*project, call.rest);
  const auto time = view.shortestPeriod();
  if (!time) throw Refused(400, view.name + " has no parameter for a time");
  constexpr size_t kYear = 4, kDay = 10;  // lengths of the start of "2024-01-31T07"
  std::map<std::string, StatusCounts> periods;
  daemon.board().forEach(Selection::whole(view), false, [&](const Board::Entry& entry) {
    const auto& partition = entry.partition();
    if (const auto values = valuesOf(partition.key); *time < values.size())
      periods[values[*time].substr(0, kDay)].add(partition);
  });

  std::set<std::string> years;
  for (const auto& [period, counts] : periods) years.insert(period.substr(0, kYear));
  const auto year = call.request.parameter("year").value_or(years.empty() ? "" : *years.rbegin());
  Json::Array shown;
  for (const auto& [period, counts] : periods) {
    if (!period.starts_with(year)) continue;
    shown.push_back(
        Json::object({{"period", period}, {"status", nameOf(counts.summary())}, {"counts", countsJson(counts)}}));
  }
  return Json::object({{"parameter", view.parameters[*time].name},
                       {"years", Json::Array(years.begin(), years.end())},
                       {"year", year},
                       {"periods", shown}});
}

void events(const Board& board, http::Reply& reply) {
  reply.beginStream({200, "text/event-stream", {}, {{"X-Accel-Buffering", "no"}}});
  uint64_t seen = 0;
  // The wait is short, so that the thread ends soon after its client has gone.
  for (auto quiet = 0s; const auto news = board.awaitNews(seen, 1s);) {
    if (reply.abandoned()) return;
    if (news->revision == seen && ++quiet < kHeartbeat) continue;
    quiet = 0s;
    Json::Array partitions;
    for (const auto& partition : news->partitions) partitions.push_back(partition.json());
    const auto data = Json::object({{"views", partitions}, {"complete", news->complete}});
    reply.write(news->revision == seen ? ":\n\n" : "data: " + data.text() + "\n\n");
    seen = news->revision;
    std::this_thread::sleep_for(kBetweenEvents);
  }
}

// A view's name has only letters, digits and the like, so it needs no escaping as a label.
std::string metrics(Daemon& daemon) {
  std::string text;
  const auto family = [&](std::string_view name, std::string_view type, std::string_view help) {
    text += fmt::format("# HELP drover_{0} {1}\n# TYPE drover_{0} {2}\n", name, help, type);
    return [&text, name](const std::string& labels, uint64_t value) {
      text += fmt::format("drover_{}{} {}\n", name, labels.empty() ? "" : "{" + labels + "}", value);
    };
  };
  const auto counts = daemon.board().counts();
  const auto partitions = family("partitions", "gauge", "Partitions by view and status.");
  for (const auto& [view, each] : counts) {
    for (size_t index = 0; index < kStatusCount; ++index) {
      const auto status = static_cast<Status>(index);
      if (each.of(status) == 0 && status != Status::Failed) continue;
      partitions(fmt::format(R"(view="{}",status="{}")", view, nameOf(status)), each.of(status));
    }
  }
  const auto overdue = family("overdue_partitions", "gauge", "Partitions that are not complete when due.");
  for (const auto& [view, each] : counts) overdue(fmt::format(R"(view="{}")", view), each.overdue);
  const auto runs = family("runs_total", "counter", "Transformations that ended, by outcome.");
  runs(R"(outcome="materialized")", daemon.counters().succeeded);
  runs(R"(outcome="failed")", daemon.counters().failed);
  family("passes_total", "counter", "Times that the daemon has looked for work.")("", daemon.counters().passes);
  family("definition_errors", "gauge", "Mistakes that keep new definitions from use.")("", daemon.problems().size());
  family("paused_patterns", "gauge", "Patterns that are paused.")("", daemon.paused().size());
  return text;
}

}  // namespace

std::vector<ApiRoute> statusRoutes(Daemon& daemon) {
  const auto health = [&](const ApiCall&) {
    const bool well = daemon.trouble().empty();
    return jsonResponse(Json::object({{"status", well ? "ok" : "failing"}}), well ? 200 : 503);
  };
  return {
      {"GET", "/api/views/*", [&](const ApiCall& call) { return viewsFromBoard(daemon, call, true); },
       [&](const ApiCall& call, http::Reply& reply) { reply.send(views(daemon, call)); }},
      jsonRoute("GET", "/api/status", [&](const ApiCall&) { return status(daemon); }),
      jsonRoute("GET", "/api/graph",
                [&, graph = std::make_shared<Graph>()](const ApiCall&) { return graph->describe(daemon); }),
      jsonRoute("GET", "/api/calendar/*", [&](const ApiCall& call) { return calendar(daemon, call); }),
      {"GET", "/api/events", {}, [&](const ApiCall&, http::Reply& reply) { events(daemon.board(), reply); }},
      {"GET",
       "/metrics",
       {},
       [&](const ApiCall&, http::Reply& reply) {
         daemon.board().awaitReady();
         reply.send({200, "text/plain; version=0.0.4; charset=utf-8", metrics(daemon)});
       }},
      {"GET", "/healthz", health, {}, true},
  };
}

}  // namespace drover
