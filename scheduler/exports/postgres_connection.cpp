#include "scheduler/exports/postgres_connection.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <libpq-fe.h>

#include <algorithm>
#include <array>

#include "diagnostics/error.h"
#include "system/ascii.h"

namespace drover {
namespace {

// Linked in, libpq and the libraries behind it would add a fifth to the start of every command.
void* findInLibpq(const char* name) {
  static void* const library = ::dlopen("libpq.so.5", RTLD_NOW | RTLD_LOCAL);
  void* function = library ? ::dlsym(library, name) : nullptr;
  if (function) return function;
  throw Error(Fault::Environment, "cannot load libpq.so.5", {}, "install PostgreSQL's client library");
}

// NOLINTNEXTLINE(*-macro-usage): it needs both the function's name and its type
#define LIBPQ(function) reinterpret_cast<decltype(&(function))>(findInLibpq(#function))

using Result = std::unique_ptr<PGresult, void (*)(PGresult*)>;

// By the class of its SQLSTATE: the connection, a rolled back transaction, resources, a lock, an operator, the system.
bool mayPass(std::string_view state) {
  constexpr std::array<std::string_view, 6> kClasses = {"08", "40", "53", "55", "57", "58"};
  return state.empty() || std::ranges::contains(kClasses, state.substr(0, 2));
}

Result checked(PGconn* connection, PGresult* given) {
  Result result(given, LIBPQ(PQclear));
  const ExecStatusType status = LIBPQ(PQresultStatus)(given);
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_COPY_IN) return result;
  const auto field = [given](int code) -> std::string {
    const char* text = LIBPQ(PQresultErrorField)(given, code);
    return text ? text : "";
  };
  std::string message = field(PG_DIAG_MESSAGE_PRIMARY);
  if (message.empty()) message = trimmed(LIBPQ(PQerrorMessage)(connection));
  throw Error(mayPass(field(PG_DIAG_SQLSTATE)) ? Fault::Environment : Fault::Data, "PostgreSQL: " + message, {},
              std::string(trimmed(field(PG_DIAG_MESSAGE_DETAIL) + " " + field(PG_DIAG_CONTEXT))));
}

// libpq's own complaint quotes pieces of the text, which masking the whole secret would miss.
void requireWellFormed(const std::string& server) {
  PQconninfoOption* options = LIBPQ(PQconninfoParse)(server.c_str(), nullptr);
  const bool isName = !server.empty() && server.find_first_of("=:") == server.npos;
  const bool parsed = options != nullptr && !trimmed(server).empty();
  LIBPQ(PQconninfoFree)(options);
  if (parsed || isName) return;
  throw Error(Fault::Definition, "the connection string is malformed", {},
              "write postgresql://USER:PASSWORD@HOST/DATABASE, with symbols in the password as %XX");
}

}  // namespace

PostgresConnection::PostgresConnection(const std::string& server) : handle_(nullptr, LIBPQ(PQfinish)) {
  requireWellFormed(server);
  // The user's string overrides what comes before it.
  const std::array<const char*, 5> keys = {"connect_timeout", "fallback_application_name", "dbname", "client_encoding"};
  const std::array<const char*, 5> values = {"30", "drover", server.c_str(), "UTF8"};
  handle_.reset(LIBPQ(PQconnectdbParams)(keys.data(), values.data(), 1));
  if (LIBPQ(PQstatus)(handle_.get()) != CONNECTION_OK) checked(handle_.get(), nullptr);
}

std::vector<std::string> PostgresConnection::run(const std::string& sql, const std::vector<std::string>& parameters) {
  const std::vector<const char*> values(std::from_range, parameters | std::views::transform(&std::string::c_str));
  const Result result =
      checked(handle_.get(), LIBPQ(PQexecParams)(handle_.get(), sql.c_str(), static_cast<int>(values.size()), nullptr,
                                                 values.data(), nullptr, nullptr, 0));
  std::vector<std::string> column(LIBPQ(PQntuples)(result.get()));
  for (int row = 0; row < std::ssize(column); ++row) column[row] = LIBPQ(PQgetvalue)(result.get(), row, 0);
  return column;
}

void PostgresConnection::copy(std::string_view bytes) {
  if (LIBPQ(PQputCopyData)(handle_.get(), bytes.data(), static_cast<int>(bytes.size())) != 1) {
    checked(handle_.get(), nullptr);
  }
}

void PostgresConnection::endCopy() {
  if (LIBPQ(PQputCopyEnd)(handle_.get(), nullptr) != 1) checked(handle_.get(), nullptr);
  while (PGresult* result = LIBPQ(PQgetResult)(handle_.get())) checked(handle_.get(), result);
}

}  // namespace drover
