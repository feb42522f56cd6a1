// DuckDB's C handles, owned.
#pragma once

#include <duckdb.h>

#include <string>
#include <string_view>
#include <utility>

#include "engine/runtime/context.h"

namespace drover::duck {

template <class T, void (*Destroy)(T*)>
class Handle {
 public:
  Handle(T handle = nullptr) : handle_(handle) {}
  Handle(Handle&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Handle() {
    if (handle_) Destroy(&handle_);
  }

  operator T() const { return handle_; }
  T* out() { return &handle_; }

 private:
  T handle_;
};

using LogicalType = Handle<duckdb_logical_type, duckdb_destroy_logical_type>;
using Chunk = Handle<duckdb_data_chunk, duckdb_destroy_data_chunk>;
using Statement = Handle<duckdb_prepared_statement, duckdb_destroy_prepare>;
using OwnedValue = Handle<duckdb_value, duckdb_destroy_value>;

// A query's rows, computed as they are fetched.
class Result {
 public:
  Result(Result&& other) noexcept
      : statement_(std::move(other.statement_)), result_(std::exchange(other.result_, {})) {}
  ~Result() { duckdb_destroy_result(&result_); }

  duckdb_result* get() { return &result_; }
  Chunk fetch();  // null at the end; throws if the query failed

 private:
  friend class Connection;
  Result() = default;

  Statement statement_;
  duckdb_result result_{};
};

// A database in memory. It never downloads an extension, and spills into a folder that it removes.
class Database {
 public:
  explicit Database(const Settings& settings);
  duckdb_database get() const { return database_; }

 private:
  TemporaryFolder spillFolder_;
  Handle<duckdb_database, duckdb_close> database_;
};

// Failures throw an Error with DuckDB's message: Fault::Definition for a mistake in the query, Fault::Environment for
// lack of memory or disk, Fault::Cancelled after an interrupt, and otherwise Fault::Data.
class Connection {
 public:
  explicit Connection(const Database& database);
  duckdb_connection get() const { return connection_; }

  void execute(const std::string& sql);  // one or more statements, run to their end
  Result query(const std::string& sql);  // one statement

 private:
  Handle<duckdb_connection, duckdb_disconnect> connection_;
};

std::string quoteText(std::string_view text);
std::string quoteName(std::string_view name);

}  // namespace drover::duck
