#include "scheduler/status.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "system/json.h"
#include "views/partition.h"

namespace drover {
namespace {

constexpr std::array<std::string_view, kStatusCount> kNames = {
    "stale", "waiting", "transforming", "retrying", "materialized", "kept", "nodata", "blocked", "failed"};
constexpr std::array<std::string_view, 5> kExportStates = {"exported", "pending", "failed", "withheld", "waiting"};

}  // namespace

std::string_view nameOf(Status status) { return kNames[static_cast<size_t>(status)]; }

Status parseStatus(std::string_view name) {
  const auto* const found = std::ranges::find(kNames, name);
  if (found == kNames.end()) {
    throw Error(Fault::Definition, fmt::format("unknown status '{}'", name), {},
                fmt::format("a status is one of {}", fmt::join(kNames, ", ")));
  }
  return static_cast<Status>(found - kNames.begin());
}

std::string ExportStatus::text() const {
  return fmt::format("export {} {}{}{}", name, kExportStates[static_cast<size_t>(state)], reason.empty() ? "" : ": ",
                     reason);
}

std::string PartitionStatus::name() const { return partitionName(view, key); }

Json PartitionStatus::json() const {
  Json entry = Json::object({{"view", name()}, {"status", nameOf(status)}, {"ran", ran}, {"reason", reason}});
  if (incomplete) entry.set("incomplete", true);
  if (overdue) entry.set("overdue", true);
  if (builtAt != 0) entry.set("builtAt", instantText(builtAt)).set("bytes", bytes);
  if (rows >= 0) entry.set("rows", rows);
  Json::Array sent;
  for (const auto& [name, state, why] : exports) {
    sent.push_back(
        Json::object({{"name", name}, {"status", kExportStates[static_cast<size_t>(state)]}, {"reason", why}}));
  }
  if (!sent.empty()) entry.set("exports", std::move(sent));
  return entry;
}

HistoryEntry HistoryEntry::now(std::string view, std::string key, std::string event, std::string reason) {
  return {.view = std::move(view),
          .key = std::move(key),
          .event = std::move(event),
          .reason = std::move(reason),
          .startedAt = nowInMillis()};
}

std::string summaryOf(const Error& error) {
  const Diagnostic& first = error.diagnostics().front();
  const std::string line = first.message.substr(0, first.message.find('\n'));
  return first.span && error.fault() == Fault::Definition ? fmt::format("{}: {}", first.span.place(), line) : line;
}

std::string statusJson(const std::vector<PartitionStatus>& partitions) {
  std::string out = R"({"views": [)";
  for (const auto& partition : partitions)
    out.append(&partition == partitions.data() ? "\n" : ",\n") += partition.json().text();
  return out + "\n]}\n";
}

}  // namespace drover
