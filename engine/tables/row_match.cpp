#include "engine/tables/row_match.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "diagnostics/error.h"
#include "engine/storage/table_formats.h"
#include "engine/tables/table_loader.h"
#include "engine/values/cast.h"
#include "engine/values/print.h"

namespace drover {
namespace {

std::string listed(const std::vector<TableField>& fields) {
  return fmt::format("{} ({})", fields.size(), fmt::join(fieldNames(fields), ", "));
}

std::vector<Column> cutTuples(const Column& tuples, size_t rows, size_t width, const std::string& table, Arena& arena) {
  std::vector<Column> columns;
  for (size_t i = 0; i < width; ++i) columns.push_back(Column::uninitialised(Kind::Any, rows, arena));
  for (size_t row = 0; row < rows; ++row) {
    Members members = tuples.value(row).members();
    for (const Column& column : columns) column.setValue(row, members.next(), arena);
    if (!members.empty()) {
      throw Error(Fault::Data, fmt::format("the row {} has more than the {} fields of table {}",
                                           toText(tuples.value(row)), width, table));
    }
  }
  return columns;
}

}  // namespace

RowShape RowShape::of(const Type& row) { return {row, row.isOpen() ? std::vector<TableField>() : tableFields(row)}; }

RowMatch::RowMatch(const RowShape& shape, const Table& table, StaticValues statics)
    : table_(table.name),
      fields_(table.layout.fields),
      partitionFields_(table.partitionFields),
      statics_(std::move(statics)),
      partitionColumns_(partitionFields_.size()),
      storedRow_(shape.row) {}

RowMatch RowMatch::byPosition(const RowShape& shape, const Table& table, const StaticValues& statics) {
  RowMatch match(shape, table, statics);
  const auto& declared = table.layout.fields;
  const auto dynamic = static_cast<size_t>(std::ranges::count(statics, std::optional<std::string>()));
  if (shape.row.isOpen() && declared.empty()) {
    match.storedColumns_ = {0};
    return match;
  }
  const size_t width = shape.row.isOpen() ? declared.size() + dynamic : shape.fields.size();
  if (shape.row.isOpen()) match.openWidth_ = width;

  auto& stored = match.storedColumns_;
  for (size_t i = 0; i < width; ++i) {
    const bool mayBePartition = !shape.row.isOpen() && width != declared.size();
    const auto field = mayBePartition ? findField(table.partitionFields, shape.fields[i].name) : std::nullopt;
    if (field && !match.partitionColumns_[*field]) {
      match.partitionColumns_[*field] = i;
    } else {
      stored.emplace_back(i);
    }
  }
  // As in Hive, the values of dynamic partitions come last.
  for (size_t field = statics.size(); field-- > 0 && stored.size() > declared.size();) {
    if (statics[field] || match.partitionColumns_[field]) continue;
    match.partitionColumns_[field] = stored.back();
    stored.pop_back();
  }

  if (declared.empty()) {
    for (const auto column : stored) match.fields_.push_back(shape.fields[*column]);
  } else if (stored.size() != declared.size()) {
    throw Error(Fault::Definition, fmt::format("the rows have {} fields, but table {} declares {}",
                                               listed(shape.fields), table.name, listed(declared)));
  }
  for (size_t i = 0; i < declared.size() && !shape.row.isOpen(); ++i) {
    const std::string& name = shape.fields[*stored[i]].name;
    if (const auto place = findField(declared, name); place && *place != i) {
      throw Error(
          Fault::Definition,
          fmt::format("'{}' is field {} of the rows, but field {} of table {}", name, i + 1, *place + 1, table.name),
          {}, fmt::format("fields match by position; the table's are {}", fmt::join(fieldNames(declared), ", ")));
    }
  }
  match.complete(shape);
  return match;
}

std::optional<RowMatch> RowMatch::byName(const RowShape& shape, const Table& table, const StaticValues& statics) {
  if (shape.row.isOpen()) return std::nullopt;
  RowMatch match(shape, table, statics);
  match.storedColumns_.resize(table.layout.fields.size());
  for (size_t i = 0; i < shape.fields.size(); ++i) {
    if (const auto field = findField(table.layout.fields, shape.fields[i].name)) {
      match.storedColumns_[*field] = i;
    } else if (const auto partitionField = findField(table.partitionFields, shape.fields[i].name)) {
      match.partitionColumns_[*partitionField] = i;
    } else {
      return std::nullopt;
    }
  }
  match.complete(shape);
  return match;
}

void RowMatch::complete(const RowShape& shape) {
  for (size_t i = 0; i < statics_.size(); ++i) {
    if (statics_[i] || partitionColumns_[i]) continue;
    throw Error(Fault::Definition,
                fmt::format("no value for '{}', by which table {} is partitioned", partitionFields_[i].name, table_),
                {}, "name the partition, or give the rows that field");
  }
  if (fields_.empty()) throw Error(Fault::Definition, "the rows have no field other than those of the partition");

  std::vector<Field> stored;
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (const auto earlier = findField(fields_, fields_[i].name); *earlier != i) {
      throw Error(Fault::Definition, fmt::format("the rows have two fields named '{}'", fields_[i].name), {},
                  "name one of them with AS");
    }
    const auto column = storedColumns_[i];
    stored.push_back({fields_[i].name, column && !openWidth_ ? shape.row.fieldType(*column) : Type(Kind::Any)});
    checkConvertible(stored.back().type, fields_[i]);
  }
  storedRow_ = Type::tuple(std::move(stored));
}

void RowMatch::split(const Batch& batch, Parts& parts, Arena& arena) const {
  std::vector<Column> cut;
  if (openWidth_) cut = cutTuples(batch.columns[0], batch.rows, *openWidth_, table_, arena);
  const std::vector<Column>& columns = openWidth_ ? cut : batch.columns;

  parts.stored.rows = batch.rows;
  parts.stored.columns.clear();
  for (const auto column : storedColumns_) {
    parts.stored.columns.push_back(column ? columns[*column] : Column::make(Kind::Any, batch.rows, arena));
  }
  parts.partition.assign(partitionColumns_.size(), std::nullopt);
  for (size_t i = 0; i < partitionColumns_.size(); ++i) {
    if (!partitionColumns_[i]) continue;
    parts.partition[i] = columns[*partitionColumns_[i]];
    if (statics_[i]) checkStaticValue(i, *parts.partition[i], batch.rows);
  }
}

void RowMatch::checkStaticValue(size_t field, const Column& column, size_t rows) const {
  const std::string& expected = *statics_[field];
  Arena arena;
  const auto number = bytesToLong(arena.copy(expected));
  for (size_t row = 0; row < rows; ++row) {
    const Value value = column.value(row);
    if (value.kind() == Kind::CharArray && value.bytes() == expected) continue;
    if (value.kind() == Kind::Int && value.asInt() == number) continue;
    if (value.kind() == Kind::Long && value.asLong() == number) continue;
    const std::string found = value.isNull() ? "null" : partitionText(value, partitionFields_[field]);
    if (!value.isNull() && found == expected) continue;
    const std::string& name = partitionFields_[field].name;
    throw Error(Fault::Data,
                fmt::format("a row has {} = {}, but goes into the partition {}={} of table {}", name, found, name,
                            expected, table_),
                {}, "filter the rows, or give the field another name");
  }
}

std::string partitionText(Value value, const TableField& field) {
  std::string text = toText(value);
  if (value.kind() == Kind::DateTime && field.type.kind == HiveType::Kind::Date) text.resize(text.find('T'));
  return text;
}

}  // namespace drover
