// DuckDB as SQL scripts use it: statements go in as tokens, and errors come back at the user's line.
#pragma once

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "engine/duckdb/database.h"
#include "engine/duckdb/source_function.h"
#include "engine/sql/path_lengths.h"
#include "engine/sql/tokens.h"

namespace drover::sql {

// What outlives a script, because it is slow to start.
struct Engine {
  explicit Engine(const Settings& settings);
  bool suits(const Settings& other) const;

  Settings settings;
  duck::Database database;
  duck::Connection setup;
  duck::SourceFunction sources;
  PathLengths pathLengths;
  bool altered = false;  // a script may have changed the database's settings
};

struct ResultColumn {
  std::string name;
  duck::LogicalType type;
};

// A connection that starts with no tables. Only one may exist for an engine at a time.
class DatabaseSession {
 public:
  DatabaseSession(Engine& engine, Context& context, const std::atomic<bool>* cancelled);
  ~DatabaseSession();

  Engine& engine() { return engine_; }

  // Makes "db.table" mean `source`, which is text to put after FROM.
  void defineTable(const std::string& name, const std::string& source);
  void forgetTable(const std::string& name);
  void use(const std::string& database);

  void execute(TokenSpan statement);

  // Nothing for a query whose columns depend on its data, as those of PIVOT may.
  std::optional<std::vector<ResultColumn>> describe(TokenSpan query);

  class Rows {
   public:
    duck::Chunk fetch();  // null at the end

   private:
    friend class DatabaseSession;
    Rows(DatabaseSession& session, TokenSpan query);

    DatabaseSession& session_;
    Tokens query_;
    duck::Result result_;
  };
  Rows query(TokenSpan query) { return {*this, query}; }

 private:
  template <class Work>
  auto translatingErrors(TokenSpan statement, Work work);
  std::string schemaOf(const std::string& database);

  Engine& engine_;
  Context& context_;
  duck::Connection connection_;
  std::string database_;
  std::jthread interrupter_;
};

}  // namespace drover::sql
