// SQLite's handles, owned. Failures throw a Fault::Environment error that names the database.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace drover::sqlite {

struct Blob {
  std::string_view bytes;
};

class Database;

// The rows of a statement that is running.
class Rows {
 public:
  Rows(const Database& database, sqlite3_stmt* statement) : database_(database), statement_(statement) {}
  Rows(Rows&& other) noexcept;
  ~Rows();

  bool next();
  int64_t integer(int column) const;
  double real(int column) const;
  std::string_view bytes(int column) const;  // until the next row

  void bind(int64_t value);
  void bind(double value);
  void bind(std::string_view text);
  void bind(Blob blob);
  void bindNull();

 private:
  const Database& database_;
  sqlite3_stmt* statement_;
  int bound_ = 0;
};

// For one thread at a time.
class Database {
 public:
  Database(const std::string& path, bool create);

  // `sql` is a literal: its address finds the statement that was prepared for it.
  Rows query(const char* sql, const auto&... values) {
    Rows rows(*this, prepared(sql));
    (rows.bind(values), ...);
    return rows;
  }
  void run(const char* sql, const auto&... values) { query(sql, values...).next(); }
  void runScript(const char* sql);
  bool tryScript(const char* sql) noexcept;

  [[noreturn]] void fail() const;

 private:
  sqlite3_stmt* prepared(const char* sql);

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::map<const char*, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
};

// Rolled back at the end of its scope, unless it was committed.
class Transaction {
 public:
  enum class Mode { Read, Write };

  Transaction(Database& database, Mode mode);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Database& database_;
  bool open_ = true;
};

}  // namespace drover::sqlite
