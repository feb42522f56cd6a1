#include "engine/duckdb/database.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "diagnostics/error.h"

namespace drover::duck {
namespace {

Fault faultOf(duckdb_error_type type) {
  switch (type) {
    case DUCKDB_ERROR_PARSER:
    case DUCKDB_ERROR_SYNTAX:
    case DUCKDB_ERROR_BINDER:
    case DUCKDB_ERROR_CATALOG: return Fault::Definition;
    case DUCKDB_ERROR_IO:
    case DUCKDB_ERROR_OUT_OF_MEMORY: return Fault::Environment;
    case DUCKDB_ERROR_INTERRUPT: return Fault::Cancelled;
    default: return Fault::Data;
  }
}

void check(duckdb_result& result) {
  if (const char* message = duckdb_result_error(&result)) {
    throw Error(faultOf(duckdb_result_error_type(&result)), message);
  }
}

// DuckDB's spill files have names, so a crash leaves them behind. Their folder names its process, and the next
// database clears the folders of processes that are gone.
std::string spillFolderPrefix(const Path& parent) {
  const std::string prefix = fmt::format("drover-spill-{}-", ::getuid());
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(parent, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix)) continue;
    const auto owner = static_cast<pid_t>(std::strtol(name.c_str() + prefix.size(), nullptr, 10));
    if (owner > 0 && ::kill(owner, 0) != 0 && errno == ESRCH) std::filesystem::remove_all(entry.path(), ignored);
  }
  return fmt::format("{}{}-", prefix, ::getpid());
}

std::string quote(std::string_view text, char mark) {
  std::string out(1, mark);
  for (const char c : text) out.append(c == mark ? 2 : 1, c);
  return out + mark;
}

}  // namespace

Chunk Result::fetch() {
  Chunk chunk = duckdb_fetch_chunk(result_);
  if (!chunk) check(result_);
  return chunk;
}

Database::Database(const Settings& settings) : spillFolder_(settings.temporary, spillFolderPrefix(settings.temporary)) {
  Handle<duckdb_config, duckdb_destroy_config> config;
  duckdb_create_config(config.out());
  duckdb_set_config(config, "autoinstall_known_extensions", "false");
  duckdb_set_config(config, "autoload_known_extensions", "false");
  duckdb_set_config(config, "threads", std::to_string(settings.threads).c_str());
  duckdb_set_config(config, "memory_limit", fmt::format("{}B", settings.memory).c_str());
  duckdb_set_config(config, "temp_directory", spillFolder_.path().c_str());
  char* problem = nullptr;
  if (duckdb_open_ext(nullptr, database_.out(), config, &problem) == DuckDBError) {
    const std::string message = problem ? problem : "unknown error";
    duckdb_free(problem);
    throw Error(Fault::Environment, "cannot start DuckDB: " + message);
  }
}

Connection::Connection(const Database& database) {
  if (duckdb_connect(database.get(), connection_.out()) == DuckDBError) {
    throw Error(Fault::Environment, "cannot connect to DuckDB");
  }
}

void Connection::execute(const std::string& sql) {
  Result result;
  duckdb_query(connection_, sql.c_str(), result.get());
  check(result.result_);
}

Result Connection::query(const std::string& sql) {
  Result result;
  if (duckdb_prepare(connection_, sql.c_str(), result.statement_.out()) == DuckDBError) {
    throw Error(Fault::Definition, duckdb_prepare_error(result.statement_));
  }
  duckdb_execute_prepared_streaming(result.statement_, result.get());
  check(result.result_);
  return result;
}

std::string quoteText(std::string_view text) { return quote(text, '\''); }

std::string quoteName(std::string_view name) { return quote(name, '"'); }

}  // namespace drover::duck
