#include "engine/sql/database_session.h"

#include <fmt/format.h>

#include <chrono>
#include <condition_variable>

#include "engine/sql/messages.h"

namespace drover::sql {
namespace {

constexpr std::string_view kCatalog = "drover_tables";
constexpr std::chrono::milliseconds kCancelInterval(50);

// The flag is set by signal handlers, which cannot wake a thread.
void interruptWhenCancelled(const std::stop_token& stop, const std::atomic<bool>& cancelled,
                            duckdb_connection connection) {
  std::mutex mutex;
  std::condition_variable_any never;
  std::unique_lock lock(mutex);
  while (!never.wait_for(lock, stop, kCancelInterval, [&] { return stop.stop_requested(); })) {
    if (cancelled) duckdb_interrupt(connection);
  }
}

// DuckDB keeps these two names for catalogs of its own.
bool isReservedDatabase(std::string_view name) { return name == "temp" || name == "system"; }

}  // namespace

Engine::Engine(const Settings& settings)
    : settings(settings), database(settings), setup(database), sources(setup), pathLengths(setup) {
  setup.execute("SET enable_external_file_cache = false");  // a published file's successor has the same path
}

bool Engine::suits(const Settings& other) const {
  return !altered && settings.threads == other.threads && settings.memory == other.memory &&
         settings.temporary == other.temporary;
}

DatabaseSession::DatabaseSession(Engine& engine, Context& context, const std::atomic<bool>* cancelled)
    : engine_(engine), context_(context), connection_(engine.database) {
  // ATTACH OR REPLACE would keep the last session's catalog, whose path is the same.
  connection_.execute(fmt::format("DETACH DATABASE IF EXISTS {0}; ATTACH ':memory:' AS {0}", kCatalog));
  connection_.execute(fmt::format("SET file_search_path = {}; CREATE TEMP MACRO size(x) AS len(x)",
                                  duck::quoteText(context.settings.directory.native())));
  // A fixed offset, which DuckDB does not take, comes only from TZ outside a project; DuckDB reads TZ itself.
  if (const std::string zone = context.settings.zone.name(); !zone.contains(':')) {
    connection_.execute("SET TimeZone = " + duck::quoteText(zone));
  }
  use("default");
  if (cancelled) interrupter_ = std::jthread(interruptWhenCancelled, std::cref(*cancelled), connection_.get());
}

DatabaseSession::~DatabaseSession() {
  engine_.sources.clear();
  engine_.pathLengths.clear();
}

template <class Work>
auto DatabaseSession::translatingErrors(TokenSpan statement, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    engine_.sources.rethrow();
    context_.checkCancelled();
    throw Error(error.fault(), {diagnose(error.what(), statement)});
  }
}

std::string DatabaseSession::schemaOf(const std::string& database) {
  if (isReservedDatabase(database)) {
    throw Error(Fault::Definition, fmt::format("SQL cannot read a package named '{}'", database), {},
                "give the view another `table` name");
  }
  const std::string schema = fmt::format("{}.{}", kCatalog, duck::quoteName(database));
  connection_.execute("CREATE SCHEMA IF NOT EXISTS " + schema);
  return schema;
}

void DatabaseSession::defineTable(const std::string& name, const std::string& source) {
  const size_t dot = name.find('.');
  connection_.execute(fmt::format("CREATE OR REPLACE VIEW {}.{} AS SELECT * FROM {}", schemaOf(name.substr(0, dot)),
                                  duck::quoteName(name.substr(dot + 1)), source));
}

void DatabaseSession::forgetTable(const std::string& name) {
  const size_t dot = name.find('.');
  if (isReservedDatabase(name.substr(0, dot))) return;
  connection_.execute(
      fmt::format("DROP VIEW IF EXISTS {}.{}", schemaOf(name.substr(0, dot)), duck::quoteName(name.substr(dot + 1))));
}

void DatabaseSession::use(const std::string& database) {
  if (database == database_) return;
  connection_.execute("USE " + schemaOf(database));
  database_ = database;
}

void DatabaseSession::execute(TokenSpan statement) {
  translatingErrors(statement, [&] { connection_.execute(render(statement)); });
}

std::optional<std::vector<ResultColumn>> DatabaseSession::describe(TokenSpan query) {
  return translatingErrors(query, [&]() -> std::optional<std::vector<ResultColumn>> {
    duck::Statement statement;
    if (duckdb_prepare(connection_.get(), render(query).c_str(), statement.out()) == DuckDBError) {
      const std::string message = duckdb_prepare_error(statement);
      if (message.contains("Cannot prepare multiple statements")) return std::nullopt;
      throw Error(message.starts_with("IO Error") ? Fault::Environment : Fault::Definition, message);
    }
    if (duckdb_nparams(statement) > 0) {
      throw Error(Fault::Definition, "a query cannot have parameters such as ? or $name\nwrite ${name}");
    }
    std::vector<ResultColumn> columns;
    for (idx_t i = 0; i < duckdb_prepared_statement_column_count(statement); ++i) {
      const char* name = duckdb_prepared_statement_column_name(statement, i);
      columns.push_back({name, duckdb_prepared_statement_column_logical_type(statement, i)});
      duckdb_free(const_cast<char*>(name));
    }
    return columns;
  });
}

DatabaseSession::Rows::Rows(DatabaseSession& session, TokenSpan query)
    : session_(session),
      query_(query.begin(), query.end()),
      result_(session.translatingErrors(query, [&] { return session.connection_.query(render(query)); })) {}

duck::Chunk DatabaseSession::Rows::fetch() {
  return session_.translatingErrors(query_, [&] { return result_.fetch(); });
}

}  // namespace drover::sql
