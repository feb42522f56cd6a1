// What is said of a partition.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace drover {

class Error;
class Json;

enum class Status : uint8_t { Stale, Waiting, Transforming, Retrying, Materialized, Kept, NoData, Blocked, Failed };
inline constexpr size_t kStatusCount = 9;

std::string_view nameOf(Status status);
Status parseStatus(std::string_view name);  // throws for an unknown one

struct ExportStatus {
  enum class State : uint8_t { Exported, Pending, Failed, Withheld, Waiting };

  std::string name;
  State state = State::Pending;
  std::string reason;

  bool operator==(const ExportStatus&) const = default;
  std::string text() const;  // "export reports failed: .."
};

struct PartitionStatus {
  std::string view;  // "stage/compressed"
  std::string key;   // "2024-01-31"
  Status status = Status::Stale;
  bool ran = false;
  bool incomplete = false;
  bool overdue = false;  // past its view's `due`, and not complete
  std::string reason;
  int64_t builtAt = 0;  // milliseconds since 1970; for delivered data its last change; 0 without data
  int64_t rows = -1;    // -1: not counted
  uint64_t bytes = 0;
  std::vector<ExportStatus> exports;

  std::string name() const;
  Json json() const;
};

// The object that `--json` prints: {"views": [..]}.
std::string statusJson(const std::vector<PartitionStatus>& partitions);

struct HistoryEntry {
  int64_t id = 0;
  std::string view;
  std::string key;
  std::string event;   // materialized, failed, cancelled, invalidated, rolled back, adopted, dropped, written,
                       // exported, export failed
  std::string reason;  // why it ran; after a failure, what went wrong
  std::string runId;
  int64_t startedAt = 0;  // milliseconds since 1970
  double seconds = 0;
  int64_t rows = -1;
  std::string log;  // only from Scheduler::logs

  static HistoryEntry now(std::string view, std::string key, std::string event, std::string reason = {});
};

// An error in one line, as a reason.
std::string summaryOf(const Error& error);

}  // namespace drover
