#include "scheduler/state/sqlite.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <utility>

#include "diagnostics/error.h"

namespace drover::sqlite {
namespace {

constexpr int kBusyMillis = 10 * 60 * 1000;  // writers hold the database briefly, but a slow disk must fail nothing

// SQLite takes a null pointer for NULL.
const char* dataOf(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

}  // namespace

Rows::Rows(Rows&& other) noexcept
    : database_(other.database_), statement_(std::exchange(other.statement_, nullptr)), bound_(other.bound_) {}

Rows::~Rows() { sqlite3_reset(statement_); }

bool Rows::next() {
  const int result = sqlite3_step(statement_);
  if (result != SQLITE_ROW && result != SQLITE_DONE) database_.fail();
  return result == SQLITE_ROW;
}

int64_t Rows::integer(int column) const { return sqlite3_column_int64(statement_, column); }

double Rows::real(int column) const { return sqlite3_column_double(statement_, column); }

std::string_view Rows::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

void Rows::bindNull() { sqlite3_bind_null(statement_, ++bound_); }

void Rows::bind(int64_t value) { sqlite3_bind_int64(statement_, ++bound_, value); }

void Rows::bind(double value) { sqlite3_bind_double(statement_, ++bound_, value); }

void Rows::bind(std::string_view text) {
  if (sqlite3_bind_text64(statement_, ++bound_, dataOf(text), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8))
    database_.fail();
}

void Rows::bind(Blob blob) {
  if (sqlite3_bind_blob64(statement_, ++bound_, dataOf(blob.bytes), blob.bytes.size(), SQLITE_TRANSIENT))
    database_.fail();
}

Database::Database(const std::string& path, bool create) : path_(path), handle_(nullptr, sqlite3_close_v2) {
  sqlite3* opened = nullptr;
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
  const int result = sqlite3_open_v2(path.c_str(), &opened, flags, nullptr);
  handle_.reset(opened);
  if (result != SQLITE_OK) fail();
  sqlite3_busy_timeout(opened, kBusyMillis);
  // With its side files left in place, the database can still be read on a disk that is full or read-only.
  int persist = 1;
  sqlite3_file_control(opened, nullptr, SQLITE_FCNTL_PERSIST_WAL, &persist);
}

sqlite3_stmt* Database::prepared(const char* sql) {
  if (const auto found = statements_.find(sql); found != statements_.end()) return found->second.get();
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(handle_.get(), sql, -1, &statement, nullptr) != SQLITE_OK) fail();
  statements_.try_emplace(sql, statement, sqlite3_finalize);
  return statement;
}

bool Database::tryScript(const char* sql) noexcept {
  return sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr) == SQLITE_OK;
}

void Database::runScript(const char* sql) {
  if (!tryScript(sql)) fail();
}

void Database::fail() const {
  const int code = sqlite3_errcode(handle_.get());
  const bool damaged = (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) && path_.contains("/.drover/");
  throw Error(Fault::Environment, fmt::format("cannot use {}: {}", path_, sqlite3_errmsg(handle_.get())), {},
              damaged ? "move it away; `drover adopt '*'` then records the published data again" : "");
}

Transaction::Transaction(Database& database, Mode mode) : database_(database) {
  database_.run(mode == Mode::Write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  if (open_) database_.tryScript("ROLLBACK");  // fails where an error has rolled back already
}

void Transaction::commit() {
  database_.run("COMMIT");
  open_ = false;
}

}  // namespace drover::sqlite
