#include "app/daemon/notifier.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "app/http/transport.h"
#include "system/json.h"
#include "system/process.h"

namespace drover {
namespace {

using namespace std::chrono_literals;

constexpr auto kGather = 200ms;
constexpr auto kTimeout = 20s;
constexpr std::array kRetryAfter = {1s, 5s, 30s};
constexpr size_t kLongestReason = 4000;

http::Url webhookOf(const Yaml& node, const Project& project) {
  std::string text;
  try {
    text = Template::parse(node.text(), View{}, project.settings.vars).render([&](const Piece& piece) {
      if (piece.kind == Piece::Kind::Secret) return environmentValue(piece.text);
      if (piece.kind != Piece::Kind::Text) node.fail("a webhook's address takes only vars, `env.*` and `secret.*`");
      return piece.text;
    });
  } catch (Error& error) {
    error.locate(node.span());
    throw;
  }
  const auto url = http::Url::parse(text);
  if (!url) node.fail("a webhook is an http:// or https:// address, without a user name");
  return *url;
}

void runCommand(const std::string& command, const Json& notice, const Project& project) {
  const auto input = File::anonymous(project.settings.state);
  input.writeAt(0, notice.text() + "\n");
  Process process({.arguments = {"bash", "-euo", "pipefail", "-c", command},
                   .directory = project.root,
                   .environment = {{"DROVER_EVENT", notice["event"].string()},
                                   {"DROVER_VIEW", notice["view"].string()},
                                   {"DROVER_REASON", notice["reason"].string()},
                                   {"DROVER_MESSAGE", notice["text"].string()}},
                   .descriptors = {{STDIN_FILENO, input.descriptor()}, {STDOUT_FILENO, STDERR_FILENO}},
                   .ownGroup = true});
  const auto status = process.waitFor(kTimeout);
  if (!status) throw Error(Fault::Environment, "the command took too long");
  if (!status->ok()) throw Error(Fault::Environment, "the command " + status->describe());
}

}  // namespace

NotifyTargets NotifyTargets::of(const std::shared_ptr<const Project>& project) {
  NotifyTargets targets{project};
  if (!project->settings.notify) return targets;
  for (const auto& target : project->settings.notify->items()) {
    if (target.isScalar()) {
      const bool isAddress = target.text().starts_with("http://") || target.text().starts_with("https://");
      isAddress ? targets.webhooks.push_back(webhookOf(target, *project)) : targets.commands.push_back(target.text());
      continue;
    }
    target.allowKeys({"command", "webhook"});
    if (target["command"]) targets.commands.push_back(target["command"].text());
    if (target["webhook"]) targets.webhooks.push_back(webhookOf(target["webhook"], *project));
  }
  return targets;
}

Notifier::Notifier(NotifyTargets targets, Log log)
    : log_(std::move(log)),
      file_(targets.project->settings.state / "notified.json"),
      targets_(std::move(targets)),
      told_(loadNameSets(file_)),
      thread_([this] { deliverUntilStopped(); }) {}

Notifier::~Notifier() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  wake_.notify_all();
}

void Notifier::use(NotifyTargets targets) {
  const std::lock_guard lock(mutex_);
  targets_ = std::move(targets);
}

void Notifier::observe(const PartitionStatus& partition) {
  const std::lock_guard lock(mutex_);
  auto &failed = told_["failed"], &overdue = told_["overdue"];
  const bool hasFailed = partition.status == Status::Failed;
  if (!hasFailed && !partition.overdue && failed.empty() && overdue.empty()) return;

  const auto name = partition.name();
  if (hasFailed && failed.insert(name).second) add("failed", partition.view, name, partition.reason);
  if (partition.overdue && overdue.insert(name).second) add("overdue", partition.view, name, partition.reason);
  if (partition.status != Status::Materialized && partition.status != Status::Kept) return;
  const bool complete = !partition.overdue && !partition.incomplete;
  if (failed.erase(name) + (complete ? overdue.erase(name) : 0) > 0) add("recovered", partition.view, name, {});
}

void Notifier::observeTrouble(const std::string& subject, const std::string& message) {
  const std::lock_guard lock(mutex_);
  auto& troubles = told_["troubles"];
  if (message.empty() ? troubles.erase(subject) > 0 : troubles.insert(subject).second) {
    add(message.empty() ? "recovered" : "failed", subject, subject, message);
  }
}

void Notifier::add(const std::string& event, const std::string& view, const std::string& name,
                   const std::string& reason) {
  // Only a view's latest notice may grow: a recovery must not overtake its failure.
  auto latest = std::ranges::find(waiting_.rbegin(), waiting_.rend(), view, &Notice::view);
  if (latest != waiting_.rend() && latest->event == event) {
    latest->partitions.push_back(name);
  } else {
    waiting_.push_back({event, view, {name}, reason.substr(0, kLongestReason)});
  }
  wake_.notify_all();
}

void Notifier::deliverUntilStopped() {
  for (std::unique_lock lock(mutex_);; lock.lock()) {
    wake_.wait(lock, [&] { return stopping_ || !waiting_.empty(); });
    wake_.wait_for(lock, kGather, [&] { return stopping_; });
    if (waiting_.empty()) return;
    const auto notices = std::exchange(waiting_, {});
    const auto targets = targets_;
    const auto told = told_;
    lock.unlock();
    for (const auto& notice : notices) deliver(notice, targets);
    // With nobody to tell, nothing counts as told after a restart.
    if (targets.commands.empty() && targets.webhooks.empty()) continue;
    insist([&] { saveNameSets(file_, told); }, *targets.project);
  }
}

void Notifier::deliver(const Notice& notice, const NotifyTargets& targets) {
  const auto& project = *targets.project;
  const size_t others = notice.partitions.size() - 1;
  const auto text =
      fmt::format("{}{} {}{}{}", notice.partitions.front(), others ? fmt::format(" and {} more", others) : "",
                  notice.event, notice.reason.empty() ? "" : ": ", notice.reason);
  if (notice.event == "overdue") log_.error(text);
  const auto body = Json::object({{"event", notice.event},
                                  {"view", notice.partitions.front()},
                                  {"partitions", notice.partitions},
                                  {"reason", notice.reason},
                                  {"text", text},
                                  {"project", project.root.filename().string()},
                                  {"environment", project.environment},
                                  {"time", instantText(nowInMillis())}});
  for (const auto& command : targets.commands) insist([&] { runCommand(command, body, project); }, project);
  for (const auto& url : targets.webhooks) {
    const auto post = [&] {
      const int status = http::post(url, body.text(), kTimeout);
      if (status / 100 != 2) throw Error(Fault::Environment, fmt::format("{} answered {}", url.host, status));
    };
    insist(post, project);
  }
}

void Notifier::insist(const std::function<void()>& attempt, const Project& project) {
  for (size_t retry = 0;; ++retry) {
    try {
      return attempt();
    } catch (const std::exception& error) {
      log_.error(project.mask(fmt::format("cannot notify: {}", error.what())));
    }
    std::unique_lock lock(mutex_);
    if (retry == kRetryAfter.size() || wake_.wait_for(lock, kRetryAfter.at(retry), [&] { return stopping_; })) return;
  }
}

}  // namespace drover
