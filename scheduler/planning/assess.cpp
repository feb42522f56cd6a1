#include "scheduler/planning/assess.h"

#include <fmt/format.h>

#include <set>

#include "views/partition.h"

namespace drover {
namespace {

using Folder = GraphNode::Folder;

constexpr size_t kNamesShown = 24;  // a day's hours
constexpr const char* kInputChanged = "input changed: ";
constexpr const char* kNewInput = "new input: ";

std::string listed(const std::vector<std::string>& names) {
  std::string text;
  for (const auto& name : names | std::views::take(kNamesShown)) text.append(text.empty() ? "" : ", ") += name;
  return names.size() > kNamesShown ? fmt::format("{} and {} more", text, names.size() - kNamesShown) : text;
}

std::string nameOf(const Input& input) {
  return input.view.empty() ? std::string(input.key) : partitionName(input.view, input.key);
}

// What the partitions and files that a node reads mean for it.
struct Survey {
  const GraphNode* pending = nullptr;
  const GraphNode* blocker = nullptr;
  const GraphNode* waiting = nullptr;
  const Watch* unreadable = nullptr;
  std::vector<std::string> gaps, optionalGaps;
  std::vector<std::string> lost;  // the result was made from these, and they have no data any more
  bool starved = false;           // a dependency that is not optional has no data at all
  bool incomplete = false;
};

class Surveyor {
 public:
  explicit Surveyor(const GraphNode& node) : node_(node) {}

  Survey survey() && {
    const auto together = [](const Edge& a, const Edge& b) {
      return a.dependency == b.dependency && a.node->view == b.node->view;
    };
    for (const auto group : node_.needs | std::views::chunk_by(together)) surveyDependency(group);
    for (const auto& [watch, kind] : node_.files) {
      if (!watch->error.empty()) survey_.unreadable = watch;
      if (kind != FileRead::Kind::Loaded || watch->hasFiles()) continue;
      if (wasUsed({}, watch->location)) survey_.lost.push_back(watch->location);
      // Any other script says for itself that its input is missing.
      if (node_.view->transformation->kind == Transformation::Kind::Copy && !node_.view->parameters.empty()) {
        survey_.gaps.push_back(watch->location);
        survey_.starved = true;
      }
    }
    return std::move(survey_);
  }

 private:
  bool wasUsed(std::string_view view, std::string_view key) {
    if (used_.empty() && node_.record) {
      for (const auto& input : unpackInputs(node_.record->inputs)) used_.emplace(input.view, input.key);
    }
    return used_.contains({view, key});
  }

  void surveyDependency(std::span<const Edge> edges) {
    auto& gaps = edges.front().isOptional() ? survey_.optionalGaps : survey_.gaps;
    const size_t gapsBefore = gaps.size();
    bool anyData = false, anyExpected = false;
    for (const Edge& edge : edges) {
      const GraphNode& input = *edge.node;
      const Verdict& verdict = input.verdict;
      if (edge.kind == Edge::Kind::Expired) {
        survey_.lost.push_back(input.name());
        continue;
      }
      anyExpected = true;
      if (input.isPending()) {
        survey_.pending = &input;
      } else if (verdict.blocks) {
        survey_.blocker = &input;
      } else if (verdict.status == Status::Waiting) {
        survey_.waiting = &input;
      } else if (!verdict.hasData) {
        if (wasUsed(input.view->name, input.key)) survey_.lost.push_back(input.name());
        if (edge.kind == Edge::Kind::Required) gaps.push_back(input.name());
        continue;
      }
      anyData = true;
      survey_.incomplete = survey_.incomplete || verdict.incomplete;
    }
    if (anyData || !anyExpected) return;
    if (gaps.size() == gapsBefore) gaps.push_back(edges.front().node->view->name);
    survey_.starved = survey_.starved || !edges.front().isOptional();
  }

  const GraphNode& node_;
  Survey survey_;
  std::set<std::pair<std::string_view, std::string_view>> used_;
};

std::string definitionChange(const Fingerprint& before, const Fingerprint& now, const View& view) {
  if (before.definition.layout != now.definition.layout) return "fields or format changed";
  if (before.definition.script != now.definition.script) {
    if (view.version) return "version changed";
    const Reads old = Reads::from(before.reads);
    for (const auto& source : Reads::from(now.reads).sources) {
      if (!std::ranges::contains(old.sources, source)) return fmt::format("script changed ({})", source.first);
    }
    return "script changed";
  }
  return before.definition.settings != now.definition.settings ? "settings or checks changed" : "";
}

std::string inputChange(std::string_view before, std::string_view now) {
  std::map<std::pair<std::string_view, std::string_view>, Input> old;
  for (const auto& input : unpackInputs(before)) old.emplace(std::pair(input.view, input.key), input);
  std::vector<std::string> changed, added;
  const auto inputs = unpackInputs(now);
  for (const auto& input : inputs) {
    const auto known = old.find({input.view, input.key});
    if (known == old.end()) added.push_back(nameOf(input));
    if (known != old.end() && known->second.hash != input.hash) changed.push_back(nameOf(input));
  }
  if (!changed.empty()) return kInputChanged + listed(changed);
  if (!added.empty()) return kNewInput + listed(added);
  for (const auto& input : inputs) old.erase({input.view, input.key});
  return old.empty() ? "dependencies changed" : "input removed: " + nameOf(old.begin()->second);
}

// Why what is published for one of a run's outputs cannot stay, whatever the definition and the inputs are.
std::string defect(const GraphNode& output) {
  if (!output.record) return "never built";
  if (output.folder == Folder::Missing) return "its data was deleted";
  if (output.invalidatedAt != 0) return "invalidated";
  if (output.named && output.record->rolledBack) return "rolled back, and now asked for by name";
  if (output.view->materializeOnce) return "";
  if (output.folder != Folder::Intact) return "its data was edited";
  return output.record->disturbed ? "an input changed during its run" : "";
}

// The same for all outputs.
std::string defects(const GraphNode& node) {
  if (std::string own = defect(node); !own.empty()) return own;
  for (const GraphNode* output : node.outputs) {
    if (output->dropped && !output->named) continue;
    std::string found = defect(*output);
    if (found.empty() && (output->record->fingerprint.definition != node.record->fingerprint.definition ||
                          output->record->inputs != node.record->inputs)) {
      found = "from another run";
    }
    if (!found.empty()) return fmt::format("{}: {}", output->name(), found);
  }
  return node.forced ? "forced" : "";
}

Verdict pending(Status status, Action action, std::string reason) {
  return {.status = status, .action = action, .mightRun = true, .reason = std::move(reason)};
}

Verdict blocking(Status status, std::string reason) {
  return {.status = status, .blocks = true, .reason = std::move(reason)};
}

Verdict noData(std::string reason) { return {.status = Status::NoData, .reason = std::move(reason)}; }

Verdict assessSource(const GraphNode& node) {
  const Watch& files = *node.delivery;
  if (!files.error.empty()) return blocking(Status::Failed, files.error);
  if (!node.ready) return noData(node.obstacle);
  // A folder that we wrote, or that is marked as ready, may be empty.
  const bool vouchedFor = files.snapshot.exists() && (node.view->readyWhen || node.record);
  if (!files.hasFiles() && !vouchedFor) return noData("no files at " + files.location);
  if (node.unsettled) return {.status = Status::Waiting, .reason = "its files are still being written"};
  return {.status = Status::Materialized,
          .hasData = true,
          .result = resultOfFiles(files.snapshot, hashBytes(packLayout(node.view->layout))),
          .reason = "delivered"};
}

Verdict assessOutput(const GraphNode& node) {
  const GraphNode& writer = *node.needs.front().node;
  Verdict verdict = writer.verdict;
  if (writer.isPending()) verdict.action = Action::Wait;
  if (writer.isPending() || verdict.blocks || verdict.status == Status::Waiting) return verdict;
  if (writer.dropped && node.hasFolder()) return standing(node, Status::Kept, writer.name() + " was dropped");
  if (!verdict.hasData) return verdict;
  if (!node.hasFolder()) return noData(fmt::format("{} is not rebuilt", writer.name()));
  Verdict own = standing(node, verdict.status, std::move(verdict.reason));
  own.incomplete = verdict.incomplete;
  return own;
}

// What a kept result does not take in.
std::string ignoredNews(const GraphNode& node) {
  const std::string inputs = node.packInputs();
  const std::string change = inputChange(node.record->inputs, inputs);
  const bool isNews = change.starts_with(kInputChanged) || change.starts_with(kNewInput);
  return isNews ? fmt::format("; {}, which only --force takes in", change) : "";
}

// Without a record, nothing tells how much a wildcard over delivered data once matched.
bool mayLackInputs(const GraphNode& node, const Survey& survey) {
  const auto isOpen = [](const Edge& edge) { return edge.kind == Edge::Kind::Matched && edge.node->view->location; };
  return !survey.gaps.empty() || !survey.optionalGaps.empty() || std::ranges::any_of(node.needs, isOpen);
}

// What keeps a node from being built at all, as things are.
std::optional<Verdict> hindrance(const GraphNode& node, const Survey& survey) {
  const bool overruled = node.forced && !survey.starved;
  if (node.hasFolder() && !overruled) {
    if (!survey.lost.empty())
      return standing(node, Status::Kept, "its input has no data any more: " + listed(survey.lost) + ignoredNews(node));
    const bool lacksFiles = std::ranges::any_of(node.files, [](const FileRead& file) {
      return file.kind == FileRead::Kind::Loaded && !file.watch->hasFiles();
    });
    if (node.record->adopted && (!survey.gaps.empty() || lacksFiles)) {
      return standing(node, Status::Kept,
                      "adopted without its input" + (survey.gaps.empty() ? "" : ": " + listed(survey.gaps)));
    }
  }
  if (const GraphNode* blocker = survey.blocker) {
    if (blocker->verdict.status == Status::Blocked) return blocking(Status::Blocked, blocker->verdict.reason);
    return blocking(Status::Blocked,
                    blocker->name() + (blocker->verdict.status == Status::Failed ? " failed" : " was cancelled"));
  }
  if (node.folder == Folder::Unrecorded && !overruled && mayLackInputs(node, survey)) {
    return blocking(Status::Failed, fmt::format("the record of its data was lost, and some of its input may be gone: "
                                                "keep it with `drover adopt {}`, or drop it",
                                                node.name()));
  }
  const bool rebuildsKept = overruled && node.hasFolder() && (!survey.lost.empty() || node.record->adopted);
  if (!survey.gaps.empty() && !rebuildsKept) return noData("no data for " + listed(survey.gaps));
  if (survey.waiting) return Verdict{.status = Status::Waiting, .reason = "waits for " + survey.waiting->name()};
  if (survey.unreadable) return blocking(Status::Failed, survey.unreadable->error);
  return std::nullopt;
}

// For a node that is stale, with all that it needs settled.
Verdict decideOnRun(const GraphNode& node, std::string reason, bool retryFailures) {
  for (const GraphNode* output : node.outputs) {
    if (!output->obstacle.empty()) return blocking(Status::Failed, output->obstacle);
  }
  if (!node.obstacle.empty()) return blocking(Status::Failed, node.obstacle);
  if (node.paused) return {.status = Status::Waiting, .reason = "paused; " + reason};
  if (node.unsettled) return {.status = Status::Waiting, .reason = "its input files are still being written"};
  if (!node.failure || node.failure->attempt != node.attempt() || node.invalidatedAt > node.failure->at) {
    return pending(Status::Stale, Action::Run, std::move(reason));
  }
  if (node.failure->kind == Mark::Kind::Cancelled) {
    return retryFailures ? pending(Status::Stale, Action::Run, std::move(reason))
                         : blocking(Status::Stale, "cancelled; " + reason);
  }
  if (!retryFailures) return blocking(Status::Failed, node.failure->text);
  return pending(Status::Failed, Action::Run, fmt::format("{}; its last run failed", reason));
}

Verdict assessComputed(const GraphNode& node, bool retryFailures) {
  std::string reason = defects(node);
  if (node.view->materializeOnce && reason.empty()) return standing(node, Status::Materialized, "built once");
  const Survey survey = Surveyor(node).survey();
  if (auto verdict = hindrance(node, survey)) return std::move(*verdict);

  const bool mistaken = node.inspection && node.inspection->error;
  if (reason.empty() && node.inspection) {
    reason = mistaken ? "script changed" : definitionChange(node.record->fingerprint, node.fingerprint(), *node.view);
  }
  const bool heldBack = node.tooOld && node.hasFolder() && !node.named;
  if (survey.pending) {
    Verdict verdict =
        pending(Status::Stale, Action::Wait, reason.empty() ? survey.pending->name() + " may change" : reason);
    verdict.mightRun = !heldBack && !node.paused;
    return verdict;
  }
  if (reason.empty()) {
    if (const std::string inputs = node.packInputs(); inputs != node.record->inputs)
      reason = inputChange(node.record->inputs, inputs);
  }
  const bool incomplete = survey.incomplete || !survey.optionalGaps.empty() || !survey.gaps.empty();
  const std::string gaps = survey.optionalGaps.empty() ? "" : "no data for " + listed(survey.optionalGaps);
  Verdict verdict;
  if (reason.empty()) {
    verdict = standing(node, Status::Materialized,
                       !gaps.empty()             ? gaps
                       : node.record->rolledBack ? "rolled back"
                                                 : "up to date");
  } else if (heldBack) {
    return standing(node, Status::Stale, reason + "; older than `rebuildFrom`, so rebuilt only when named");
  } else {
    verdict = decideOnRun(node, gaps.empty() ? std::move(reason) : reason + "; " + gaps, retryFailures);
  }
  verdict.incomplete = incomplete;
  return verdict;
}

}  // namespace

Verdict standing(const GraphNode& node, Status status, std::string reason) {
  const bool edited = node.folder == Folder::Edited;
  return {.status = status,
          .hasData = true,
          .incomplete = node.record->incomplete,
          .result = edited ? node.editedResult : node.record->result,
          .reason = edited && status != Status::Stale ? reason + "; its data was edited" : std::move(reason)};
}

Verdict assess(const GraphNode& node, bool retryFailures) {
  if (node.dropped && !node.named && !node.delivery) return noData("dropped");
  if (node.range != GraphNode::Range::Inside && !node.record)
    return noData("outside the values that the view declares");
  if (node.view->isSource()) return assessSource(node);
  if (node.folder == Folder::Unreadable) return blocking(Status::Failed, node.obstacle);
  return node.view->producer ? assessOutput(node) : assessComputed(node, retryFailures);
}

}  // namespace drover
