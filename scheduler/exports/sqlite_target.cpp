#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "engine/duckdb/database.h"
#include "engine/values/cast.h"
#include "scheduler/exports/table_sql.h"
#include "scheduler/exports/targets.h"
#include "scheduler/state/sqlite.h"

namespace drover {
namespace {

using Hive = HiveType::Kind;

constexpr int kDigitsOfDouble = 15;  // SQLite holds a NUMERIC fraction as a double

std::string sqliteType(const HiveType& type) {
  if (type.kind <= Hive::BigInt) return "INTEGER";
  if (type.kind <= Hive::Double) return "REAL";
  if (type.kind == Hive::Decimal && type.precision <= kDigitsOfDouble) return "NUMERIC";
  return type.kind == Hive::Binary ? "BLOB" : "TEXT";
}

void bindCell(sqlite::Rows& statement, const Cell& cell, Hive kind) {
  if (!cell) return statement.bindNull();
  if (kind == Hive::Boolean) return statement.bind(int64_t{*cell == "true"});
  if (kind <= Hive::BigInt) return statement.bind(bytesToLong(*cell).value());
  if (kind <= Hive::Double) return statement.bind(bytesToDouble(*cell).value_or(NAN));
  kind == Hive::Binary ? statement.bind(sqlite::Blob{*cell}) : statement.bind(*cell);
}

std::string withFolder(const std::string& file) {
  std::filesystem::create_directories(Path(file).parent_path());
  return file;
}

class SqliteTarget : public RowReceiver {
 public:
  explicit SqliteTarget(const Shipment& shipment) : shipment_(shipment), database_(withFolder(shipment.target), true) {}

  void begin(const std::vector<TableField>& fields) override {
    fields_ = fields;
    transaction_.emplace(database_, sqlite::Transaction::Mode::Write);
    TableSql sql{duck::quoteName(shipment_.table), shipment_, fields, sqliteType, columns()};
    if (sql.columns.empty()) {
      database_.runScript(sql.create().c_str());
      if (!shipment_.keys.empty())
        database_.runScript(sql.index(duck::quoteName(shipment_.table + "_partitions")).c_str());
      sql.columns = columns();
    }
    insert_ = fmt::format("INSERT INTO {} {} VALUES ({})", sql.table, sql.columnList(),
                          fmt::join(std::vector(fields.size(), '?'), ", "));
    remove_ = sql.remove();
    // Bound as the rows' own values are, they are equal to them in a column of any type.
    auto statement = database_.query(remove_.c_str());
    for (const auto& [name, value] : shipment_.keys) {
      bindCell(statement, value, std::ranges::find(fields, name, &TableField::name)->type.kind);
    }
    statement.next();
  }

  bool row(std::span<const Cell> cells) override {
    auto statement = database_.query(insert_.c_str());
    for (const auto& [cell, field] : std::views::zip(cells, fields_)) bindCell(statement, cell, field.type.kind);
    statement.next();
    return true;
  }

  void end() override { transaction_->commit(); }

 private:
  std::vector<std::string> columns() {
    std::vector<std::string> names;
    for (auto rows = database_.query("SELECT name FROM pragma_table_info(?)", shipment_.table); rows.next();) {
      names.emplace_back(rows.bytes(0));
    }
    return names;
  }

  const Shipment& shipment_;
  std::vector<TableField> fields_;
  std::string insert_, remove_;  // the database knows statements by their addresses
  sqlite::Database database_;
  std::optional<sqlite::Transaction> transaction_;
};

}  // namespace

std::unique_ptr<RowReceiver> sqliteTarget(const Shipment& shipment) { return std::make_unique<SqliteTarget>(shipment); }

}  // namespace drover
