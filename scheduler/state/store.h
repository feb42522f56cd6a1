// The project's state, in SQLite: records, earlier versions, marks, history and cached hashes.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "scheduler/state/record.h"
#include "scheduler/state/sqlite.h"
#include "scheduler/status.h"
#include "views/view.h"

namespace drover {

// A view with its folder levels, "sales/daily(year=%Y/day)". Data that was laid out by other levels is another's.
std::string storedName(const View& view);
std::string viewNameIn(std::string_view storedName);

struct PartitionId {
  std::string stored;  // see storedName
  std::string key;
};

// A note on a partition that holds until it is next published.
struct Mark {
  enum class Kind : uint8_t { Invalidated, Failed, Dropped, Cancelled };

  Kind kind = Kind::Invalidated;
  int64_t at = 0;
  Digest attempt;  // the definition and inputs that failed
  std::string text;
};

// What an export last tried to send of a partition.
struct ExportRecord {
  Digest content;  // none while an attempt is under way
  int64_t at = 0;
  std::string failure;  // empty: it arrived
};

struct Version {
  int64_t position = 0;  // the greatest is the latest; one that a rollback displaced is below 0
  std::string folder;    // among the warehouse's versions
  Record record;
};

// For one thread at a time. Writes belong in a transaction.
class Store {
 public:
  enum class Mode { Read, Write };  // where there is no state yet, Read sees an empty one and creates nothing

  Store(const Path& stateFolder, Mode mode);

  bool isOnDisk() const { return onDisk_; }
  sqlite::Transaction read() { return {database_, sqlite::Transaction::Mode::Read}; }
  sqlite::Transaction write() { return {database_, sqlite::Transaction::Mode::Write}; }

  void forEachRecord(const std::string& stored,
                     const std::function<void(std::string_view key, std::string_view packed)>& visit);
  std::optional<Record> record(const PartitionId& id);
  void putRecord(const PartitionId& id, const Record& record);
  void forget(const PartitionId& id);                                  // all of it but its history
  std::vector<std::string> storedNames(const std::string& view = {});  // that have records; of one view, or of all

  std::vector<Version> versions(const PartitionId& id);  // the latest first
  void putVersion(const PartitionId& id, const Version& version);
  void removeVersion(const PartitionId& id, int64_t position);

  std::vector<std::pair<std::string, Mark>> marks(const std::string& stored);  // with their keys
  void putMark(const PartitionId& id, const Mark& mark);
  void clearMarks(const PartitionId& id, int64_t upTo);

  std::map<std::string, ExportRecord> exports(const std::string& stored, const std::string& name);  // by key
  void putExport(const PartitionId& id, const std::string& name, const ExportRecord& record);

  void addHistory(const HistoryEntry& entry, unsigned keep);  // and drops all but its partition's latest `keep`
  void forEachHistoryEntry(const std::string& view, const std::function<bool(HistoryEntry)>& visit);  // newest first
  std::string log(int64_t id);

  Snapshot snapshot(const std::string& location);
  void putSnapshot(const std::string& location, const Snapshot& snapshot);

  std::optional<std::string> text(Digest digest);
  void putText(std::string_view text);  // under hashBytes(text)

  std::vector<std::pair<int64_t, std::string>> intents();
  int64_t addIntent(std::string_view packed);
  void removeIntent(int64_t id);

 private:
  static sqlite::Database open(const Path& stateFolder, bool onDisk);

  bool onDisk_;
  sqlite::Database database_;
};

}  // namespace drover
