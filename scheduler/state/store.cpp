#include "scheduler/state/store.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>

#include "system/file_stamp.h"

namespace drover {
namespace {

using sqlite::Blob;

constexpr int64_t kFormatVersion = 1;
constexpr const char* kFileName = "state.db";

constexpr const char* kSchema = R"(
BEGIN;
PRAGMA user_version = 1;
CREATE TABLE records (view TEXT, key TEXT, record BLOB, PRIMARY KEY (view, key)) WITHOUT ROWID;
CREATE TABLE versions (view TEXT, key TEXT, position INTEGER, folder TEXT, record BLOB,
                       PRIMARY KEY (view, key, position)) WITHOUT ROWID;
CREATE TABLE marks (view TEXT, key TEXT, kind INTEGER, at INTEGER, attempt BLOB, text TEXT,
                    PRIMARY KEY (view, key, kind)) WITHOUT ROWID;
CREATE TABLE exports (view TEXT, key TEXT, name TEXT, content BLOB, at INTEGER, failure TEXT,
                      PRIMARY KEY (view, key, name)) WITHOUT ROWID;
CREATE TABLE history (id INTEGER PRIMARY KEY, view TEXT, key TEXT, event TEXT, reason TEXT, run TEXT, started INTEGER,
                      seconds REAL, rows INTEGER, log TEXT);
CREATE INDEX history_by_partition ON history (view, key);
CREATE TABLE snapshots (location TEXT PRIMARY KEY, snapshot BLOB) WITHOUT ROWID;
CREATE TABLE texts (digest BLOB PRIMARY KEY, text BLOB);
CREATE TABLE intents (id INTEGER PRIMARY KEY, body BLOB);
COMMIT;
PRAGMA journal_mode = WAL;
)";

// Made under another name, so that nobody meets one that is half made.
void createDatabase(const Path& file) {
  std::filesystem::create_directories(file.parent_path());
  const TemporaryFolder scratch(file.parent_path(), ".new-");
  const Path fresh = scratch.path() / kFileName;
  sqlite::Database(fresh, true).runScript(kSchema);
  const bool moved = ::renameat2(AT_FDCWD, fresh.c_str(), AT_FDCWD, file.c_str(), RENAME_NOREPLACE) == 0 ||
                     (errno == EINVAL && ::link(fresh.c_str(), file.c_str()) == 0);
  if (!moved && errno != EEXIST) throw systemError("cannot create " + file.string());
  File::openForReading(file.parent_path()).sync();
}

}  // namespace

std::string storedName(const View& view) {
  std::string name = view.name + "(";
  for (const auto& level : view.levels) {
    name.append(&level == view.levels.data() ? "" : "/").append(level.field.name);
    if (std::ranges::contains(view.parameters, level.field.name, &Parameter::name)) continue;
    name += "=" + level.value.render([](const Piece& piece) {
      return fmt::format("<{} {} {} {} {}>", piece.parameter, piece.shift, static_cast<int>(piece.edge),
                         piece.edgeShift, piece.text);
    });
  }
  return name + ")";
}

std::string viewNameIn(std::string_view storedName) { return std::string(storedName.substr(0, storedName.find('('))); }

sqlite::Database Store::open(const Path& stateFolder, bool onDisk) {
  if (!onDisk) {
    sqlite::Database empty(":memory:", true);
    empty.runScript(kSchema);
    return empty;
  }
  const Path file = stateFolder / kFileName;
  if (!examineFile(file.c_str())) createDatabase(file);
  sqlite::Database database(file, false);
  {
    auto version = database.query("PRAGMA user_version");
    version.next();
    if (version.integer(0) > kFormatVersion) {
      throw Error(Fault::Environment,
                  fmt::format("{} has format version {}, from a newer drover; this one knows version {}", file.string(),
                              version.integer(0), kFormatVersion),
                  {}, "upgrade drover; nothing was changed");
    }
    if (version.integer(0) < 1) {
      throw Error(Fault::Environment, file.string() + " is not drover's state", {},
                  "move it away; `drover adopt '*'` then records the published data again");
    }
  }
  database.runScript("PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 4194304");
  return database;
}

Store::Store(const Path& stateFolder, Mode mode)
    : onDisk_(mode == Mode::Write || examineFile((stateFolder / kFileName).c_str())),
      database_(open(stateFolder, onDisk_)) {}

void Store::forEachRecord(const std::string& stored,
                          const std::function<void(std::string_view, std::string_view)>& visit) {
  for (auto rows = database_.query("SELECT key, record FROM records WHERE view = ?", stored); rows.next();) {
    visit(rows.bytes(0), rows.bytes(1));
  }
}

std::optional<Record> Store::record(const PartitionId& id) {
  auto rows = database_.query("SELECT record FROM records WHERE view = ? AND key = ?", id.stored, id.key);
  return rows.next() ? std::optional(unpack<Record>(rows.bytes(0))) : std::nullopt;
}

void Store::putRecord(const PartitionId& id, const Record& record) {
  database_.run("REPLACE INTO records VALUES (?, ?, ?)", id.stored, id.key, Blob{pack(record)});
}

void Store::forget(const PartitionId& id) {
  database_.run("DELETE FROM records WHERE view = ? AND key = ?", id.stored, id.key);
  database_.run("DELETE FROM versions WHERE view = ? AND key = ?", id.stored, id.key);
  database_.run("DELETE FROM exports WHERE view = ? AND key = ?", id.stored, id.key);
  clearMarks(id, INT64_MAX);
}

std::vector<std::string> Store::storedNames(const std::string& view) {
  const std::string prefix = view.empty() ? "" : view + "(";
  std::vector<std::string> names;
  for (;;) {
    auto next = database_.query("SELECT view FROM records WHERE view > ? ORDER BY view LIMIT 1",
                                names.empty() ? prefix : names.back());
    if (!next.next() || !next.bytes(0).starts_with(prefix)) return names;
    names.emplace_back(next.bytes(0));
  }
}

std::vector<Version> Store::versions(const PartitionId& id) {
  std::vector<Version> all;
  auto rows =
      database_.query("SELECT position, folder, record FROM versions WHERE view = ? AND key = ? ORDER BY position DESC",
                      id.stored, id.key);
  while (rows.next()) all.push_back({rows.integer(0), std::string(rows.bytes(1)), unpack<Record>(rows.bytes(2))});
  return all;
}

void Store::putVersion(const PartitionId& id, const Version& version) {
  database_.run("REPLACE INTO versions VALUES (?, ?, ?, ?, ?)", id.stored, id.key, version.position, version.folder,
                Blob{pack(version.record)});
}

void Store::removeVersion(const PartitionId& id, int64_t position) {
  database_.run("DELETE FROM versions WHERE view = ? AND key = ? AND position = ?", id.stored, id.key, position);
}

std::vector<std::pair<std::string, Mark>> Store::marks(const std::string& stored) {
  std::vector<std::pair<std::string, Mark>> all;
  for (auto rows = database_.query("SELECT key, kind, at, attempt, text FROM marks WHERE view = ?", stored);
       rows.next();) {
    all.emplace_back(rows.bytes(0), Mark{static_cast<Mark::Kind>(rows.integer(1)), rows.integer(2),
                                         unpack<Digest>(rows.bytes(3)), std::string(rows.bytes(4))});
  }
  return all;
}

void Store::putMark(const PartitionId& id, const Mark& mark) {
  database_.run("REPLACE INTO marks VALUES (?, ?, ?, ?, ?, ?)", id.stored, id.key, static_cast<int64_t>(mark.kind),
                mark.at, Blob{pack(mark.attempt)}, mark.text);
}

void Store::clearMarks(const PartitionId& id, int64_t upTo) {
  // Only an invalidation can come from another command during a build; the clock decides for no other mark.
  database_.run("DELETE FROM marks WHERE view = ? AND key = ? AND (kind != 0 OR at <= ?)", id.stored, id.key, upTo);
}

std::map<std::string, ExportRecord> Store::exports(const std::string& stored, const std::string& name) {
  std::map<std::string, ExportRecord> all;
  auto rows =
      database_.query("SELECT key, content, at, failure FROM exports WHERE view = ? AND name = ?", stored, name);
  while (rows.next()) {
    all.emplace(rows.bytes(0),
                ExportRecord{unpack<Digest>(rows.bytes(1)), rows.integer(2), std::string(rows.bytes(3))});
  }
  return all;
}

void Store::putExport(const PartitionId& id, const std::string& name, const ExportRecord& record) {
  database_.run("REPLACE INTO exports VALUES (?, ?, ?, ?, ?, ?)", id.stored, id.key, name, Blob{pack(record.content)},
                record.at, record.failure);
}

void Store::addHistory(const HistoryEntry& entry, unsigned keep) {
  database_.run("INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", entry.view, entry.key, entry.event,
                entry.reason, entry.runId, entry.startedAt, entry.seconds, entry.rows, entry.log);
  database_.run(
      "DELETE FROM history WHERE view = ?1 AND key = ?2 AND id <= "
      "(SELECT id FROM history WHERE view = ?1 AND key = ?2 ORDER BY id DESC LIMIT 1 OFFSET ?3)",
      entry.view, entry.key, int64_t{keep});
}

void Store::forEachHistoryEntry(const std::string& view, const std::function<bool(HistoryEntry)>& visit) {
  auto rows = view.empty() ? database_.query(
                                 "SELECT id, view, key, event, reason, run, started, seconds, rows "
                                 "FROM history ORDER BY id DESC")
                           : database_.query(
                                 "SELECT id, view, key, event, reason, run, started, seconds, rows "
                                 "FROM history WHERE view = ? ORDER BY id DESC",
                                 view);
  const auto text = [&](int column) { return std::string(rows.bytes(column)); };
  while (rows.next()) {
    if (!visit({rows.integer(0), text(1), text(2), text(3), text(4), text(5), rows.integer(6), rows.real(7),
                rows.integer(8)}))
      return;
  }
}

std::string Store::log(int64_t id) {
  auto rows = database_.query("SELECT log FROM history WHERE id = ?", id);
  return std::string(rows.next() ? rows.bytes(0) : "");
}

Snapshot Store::snapshot(const std::string& location) {
  auto rows = database_.query("SELECT snapshot FROM snapshots WHERE location = ?", location);
  return rows.next() ? unpack<Snapshot>(rows.bytes(0)) : Snapshot();
}

void Store::putSnapshot(const std::string& location, const Snapshot& snapshot) {
  if (!snapshot.exists()) return database_.run("DELETE FROM snapshots WHERE location = ?", location);
  database_.run("REPLACE INTO snapshots VALUES (?, ?)", location, Blob{pack(snapshot)});
}

std::optional<std::string> Store::text(Digest digest) {
  auto rows = database_.query("SELECT text FROM texts WHERE digest = ?", Blob{pack(digest)});
  return rows.next() ? std::optional(std::string(rows.bytes(0))) : std::nullopt;
}

void Store::putText(std::string_view text) {
  database_.run("INSERT OR IGNORE INTO texts VALUES (?, ?)", Blob{pack(hashBytes(text))}, Blob{text});
}

std::vector<std::pair<int64_t, std::string>> Store::intents() {
  std::vector<std::pair<int64_t, std::string>> all;
  for (auto rows = database_.query("SELECT id, body FROM intents ORDER BY id"); rows.next();) {
    all.emplace_back(rows.integer(0), rows.bytes(1));
  }
  return all;
}

int64_t Store::addIntent(std::string_view packed) {
  database_.run("INSERT INTO intents VALUES (NULL, ?)", Blob{packed});
  auto rows = database_.query("SELECT last_insert_rowid()");
  rows.next();
  return rows.integer(0);
}

void Store::removeIntent(int64_t id) { database_.run("DELETE FROM intents WHERE id = ?", id); }

}  // namespace drover
