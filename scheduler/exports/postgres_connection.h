// A connection through libpq. Failures throw: as Fault::Environment if they may pass, and otherwise as Fault::Data.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct pg_conn;

namespace drover {

class PostgresConnection {
 public:
  explicit PostgresConnection(const std::string& server);  // a URL, `key=value` pairs, or a database's name

  // Gives the first column of each row; a null is empty.
  std::vector<std::string> run(const std::string& sql, const std::vector<std::string>& parameters = {});

  // After a COPY FROM STDIN.
  void copy(std::string_view bytes);
  void endCopy();

 private:
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> handle_;
};

}  // namespace drover
