#include <fmt/format.h>

#include "engine/duckdb/database.h"
#include "scheduler/exports/table_sql.h"
#include "scheduler/exports/targets.h"
#include "system/ascii.h"
#include "system/replace.h"

namespace drover {
namespace {

constexpr size_t kBytesPerMessage = 64 << 10;

std::string postgresType(const HiveType& type) {
  using enum HiveType::Kind;
  switch (type.kind) {
    case TinyInt: return "smallint";
    case Float: return "real";
    case Double: return "double precision";
    case String: return "text";
    case Binary: return "bytea";
    case Timestamp: return "timestamptz";
    default: return type.children.empty() ? type.text() : "jsonb";
  }
}

std::string quotedTable(const std::string& table) { return replaceAll(duck::quoteName(table), ".", R"(".")"); }

class PostgresTarget : public RowReceiver {
 public:
  PostgresTarget(PostgresConnection& connection, const Shipment& shipment)
      : connection_(connection), shipment_(shipment) {}

  void begin(const std::vector<TableField>& fields) override {
    fields_ = fields;
    const std::string name = lowerCase(shipment_.table);
    // Writers of a table take turns, and each then sees the last one's rows: otherwise both sets would stay.
    connection_.run("BEGIN ISOLATION LEVEL READ COMMITTED");
    connection_.run("SELECT pg_advisory_xact_lock(hashtext($1)), set_config('TimeZone', 'GMT', true)",
                    {name.substr(name.find('.') + 1)});
    TableSql sql{connection_.run("SELECT coalesce(to_regclass($1), to_regclass($2))",
                                 {quotedTable(shipment_.table), quotedTable(name)})[0],
                 shipment_, fields, postgresType};
    if (sql.table.empty()) create(name, sql);
    sql.columns = connection_.run(
        "SELECT attname FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped",
        {sql.table});
    const std::string columns = sql.columnList();
    connection_.run(sql.remove(), {std::from_range, std::views::values(shipment_.keys)});
    connection_.run(fmt::format("COPY {} {} FROM STDIN", sql.table, columns));
  }

  bool row(std::span<const Cell> cells) override {
    for (const auto& [cell, field] : std::views::zip(cells, fields_)) {
      if (!cell) {
        buffer_ += "\\N";
      } else if (field.type.kind == HiveType::Kind::Binary) {
        buffer_ += "\\\\x";
        for (const unsigned char byte : *cell) fmt::format_to(std::back_inserter(buffer_), "{:02x}", byte);
      } else {
        appendEscaped(*cell);
      }
      buffer_ += '\t';
    }
    buffer_.back() = '\n';
    if (buffer_.size() < kBytesPerMessage) return true;
    connection_.copy(buffer_);
    buffer_.clear();
    return true;
  }

  void end() override {
    connection_.copy(buffer_);
    connection_.endCopy();
    connection_.run("COMMIT");
  }

 private:
  void create(const std::string& name, TableSql& sql) {
    sql.table = quotedTable(name);
    if (name.contains('.')) {
      const std::string schema = duck::quoteName(name.substr(0, name.find('.')));
      // IF NOT EXISTS would ask for the right to create one even where it is there.
      if (connection_.run("SELECT to_regnamespace($1)", {schema})[0].empty())
        connection_.run("CREATE SCHEMA " + schema);
    }
    connection_.run(sql.create());
    if (!shipment_.keys.empty()) connection_.run(sql.index(""));
  }

  void appendEscaped(std::string_view text) {
    const auto isSpecial = [](char c) { return c == '\\' || c == '\t' || c == '\n' || c == '\r'; };
    for (;;) {
      const size_t plain = std::ranges::find_if(text, isSpecial) - text.begin();
      buffer_.append(text.substr(0, plain));
      if (plain == text.size()) return;
      const char c = text[plain];
      buffer_ += c == '\\' ? "\\\\" : c == '\t' ? "\\t" : c == '\n' ? "\\n" : "\\r";
      text.remove_prefix(plain + 1);
    }
  }

  PostgresConnection& connection_;
  const Shipment& shipment_;
  std::vector<TableField> fields_;
  std::string buffer_;
};

}  // namespace

std::unique_ptr<RowReceiver> postgresTarget(PostgresConnection& connection, const Shipment& shipment) {
  return std::make_unique<PostgresTarget>(connection, shipment);
}

}  // namespace drover
