#include "engine/storage/tables/fit.h"

#include <fmt/format.h>

#include <cmath>

#include "diagnostics/error.h"
#include "engine/storage/text/short_numbers.h"
#include "engine/values/calendar.h"
#include "engine/values/cast.h"
#include "engine/values/cast_column.h"
#include "engine/values/maps.h"
#include "engine/values/print.h"
#include "engine/values/text.h"

namespace drover {
namespace {

using Hive = HiveType::Kind;
using Fitted = std::optional<Value>;

bool isText(Kind kind) { return kind == Kind::CharArray || kind == Kind::Bytes; }
bool isNumeric(Hive kind) { return kind >= Hive::TinyInt && kind <= Hive::Decimal; }

Kind containerKind(Hive kind) { return kind == Hive::Array ? Kind::Bag : kind == Hive::Map ? Kind::Map : Kind::Tuple; }

Fitted fitInteger(__int128_t number, Hive kind) {
  if (kind == Hive::BigInt) {
    return number == static_cast<int64_t>(number) ? Fitted(Value(static_cast<int64_t>(number))) : std::nullopt;
  }
  const int64_t limit = int64_t{1} << (kind == Hive::Int ? 31 : kind == Hive::SmallInt ? 15 : 7);
  return number >= -limit && number < limit ? Fitted(Value(static_cast<int32_t>(number))) : std::nullopt;
}

template <class Real>
Fitted fitReal(std::string_view text, std::optional<Real> (*parse)(std::string_view)) {
  if (!isLetter(text.back())) {  // Java would read 12f and 5d
    const auto number = parse(text);
    return number && std::isfinite(*number) ? Fitted(Value(*number)) : std::nullopt;
  }
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative || text.starts_with('+'));
  if (equalsIgnoringCase(text, "nan")) return Value(std::numeric_limits<Real>::quiet_NaN());
  if (!equalsIgnoringCase(text, "inf") && !equalsIgnoringCase(text, "infinity")) return std::nullopt;
  return Value((negative ? -1 : 1) * std::numeric_limits<Real>::infinity());
}

Fitted fitDecimal(std::string_view text, const HiveType& type, bool rounds, Arena& arena) {
  const auto digits = parseDecimal(text, type.precision, type.scale, rounds);
  return digits ? Fitted({Kind::BigDecimal, printDecimal(*digits, type.scale, arena)}) : std::nullopt;
}

Fitted fitTimestamp(std::optional<int64_t> micros, Timestamps timestamps, Arena& arena) {
  if (!micros) return std::nullopt;
  if (timestamps == Timestamps::AsText) return Value::text(printTimestamp(*micros, arena));
  return Value(Kind::DateTime, timestampAsDateTime(*micros, arena));
}

// Exactly as printDate() writes it.
bool isPlainDate(std::string_view text) {
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return false;
  const uint64_t start = digits::load(text.data());
  const uint64_t joined =
      (start & 0xFFFFFFFF) | (start >> 40 & 0xFFFF) << 32 | uint64_t{loadUnaligned<uint16_t>(text.data() + 8)} << 48;
  uint64_t number = 0;
  if (!readDigitWord(joined, 8, number)) return false;
  const auto date = static_cast<int>(number);
  constexpr uint32_t kLongMonths = 0x15AA;
  const unsigned month = date / 100 % 100, day = date % 100,
                 usualDays = 30 + (kLongMonths >> (month & 15) & 1) - 2 * (month == 2);
  return month - 1 < 12 && (day - 1 < usualDays || CivilDate{date / 10'000, date / 100 % 100, date % 100}.exists());
}

bool hasPlainDates(const Column& column, size_t rows) {
  if (!isText(column.kind)) return false;
  for (size_t row = 0; row < rows; ++row) {
    if (!isPlainDate(column.texts()[row]) && !column.nulls[row]) return false;
  }
  return true;
}

// The text is not blank, and the type is no string or container.
Fitted fitText(std::string_view text, FitTarget target, Arena& arena) {
  const HiveType& type = target.type;
  switch (type.kind) {
    case Hive::Boolean:
      if (text == "1" || equalsIgnoringCase(text, "true")) return Value(true);
      return text == "0" || equalsIgnoringCase(text, "false") ? Fitted(Value(false)) : std::nullopt;
    case Hive::Float: return fitReal(text, bytesToFloat);
    case Hive::Double: return fitReal(text, bytesToDouble);
    // Pig's storers write a bigdecimal with all its places, and its field has as many as a type can.
    case Hive::Decimal: return fitDecimal(text, type, type == hiveType(Kind::BigDecimal), arena);
    case Hive::Date: {
      const auto days = parseDate(text);
      return days ? Fitted(Value::text(printDate(*days, arena))) : std::nullopt;
    }
    case Hive::Timestamp: return fitTimestamp(parseTimestamp(text), target.timestamps, arena);
    default: {
      const auto number = parseDecimal(text, 19, 0, false);
      return number ? fitInteger(*number, type.kind) : std::nullopt;
    }
  }
}

// Other than between integers, a number means what it prints as: the float 1.1 becomes the double 1.1.
Fitted fitNumber(Value number, FitTarget target, Arena& arena) {
  const Hive kind = target.type.kind;
  if (number.kind() <= Kind::Long) {
    const int64_t whole = number.kind() == Kind::Int ? number.asInt() : number.asLong();
    if (kind <= Hive::BigInt) return fitInteger(whole, kind);
    if (kind != Hive::Decimal) {
      const double real = kind == Hive::Float ? static_cast<float>(whole) : static_cast<double>(whole);
      if (static_cast<__int128_t>(real) != whole) return std::nullopt;
      return kind == Hive::Float ? Value(static_cast<float>(real)) : Value(real);
    }
  }
  const std::string_view text = castValue(number, Kind::CharArray, {}, arena).bytes();
  return kind == Hive::Decimal ? fitDecimal(text, target.type, true, arena) : fitText(text, target, arena);
}

Fitted fitDateTime(Value time, FitTarget target, Arena& arena) {
  if (target.type.kind == Hive::Timestamp) {
    return target.timestamps == Timestamps::AsText ? fitTimestamp(timestampOf(time), target.timestamps, arena) : time;
  }
  const WallTime wall(DateTime::decode(time.bytes()));
  if (target.type.kind != Hive::Date || wall.millisOfDay != 0 || !std::in_range<int32_t>(wall.days)) return {};
  return Value::text(printDate(static_cast<int32_t>(wall.days), arena));
}

// The type's containers, with bytes for all else.
Type outline(const HiveType& type) {
  std::vector<Field> members;
  for (const HiveType& child : type.children) members.push_back({"", outline(child)});
  if (members.empty()) return Kind::Bytes;
  if (type.kind == Hive::Map) return Type::map(members[1].type);
  if (type.kind == Hive::Struct) return Type::tuple(members);
  return Type::bag(type.children[0].kind == Hive::Struct ? members[0].type : Type::tuple(members));
}

bool putFitted(Value value, FitTarget target, ValueWriter& out, Arena& arena);

bool putElement(Value tuple, FitTarget element, ValueWriter& out, Arena& arena) {
  if (element.type.kind == Hive::Struct) return putFitted(tuple, element, out, arena);
  Members lone = tuple.members();
  const size_t start = out.open(Kind::Tuple);
  if (!putFitted(lone.next(), element, out, arena)) return false;
  out.close(start);
  return lone.empty();
}

bool putMembers(Value container, FitTarget target, ValueWriter& out, Arena& arena) {
  const HiveType& type = target.type;
  if (container.kind() != containerKind(type.kind)) return false;
  Members members = container.members();
  if (type.kind == Hive::Struct) {
    for (size_t i = 0; i < type.children.size(); ++i) {
      if (!putFitted(members.next(), target.child(i), out, arena)) return false;
    }
    return members.empty();
  }
  const size_t start = out.size();
  while (!members.empty()) {
    if (type.kind == Hive::Array) {
      if (!putElement(members.next(), target.child(0), out, arena)) return false;
      continue;
    }
    const auto key = fitValue(members.next(), {type.children[0], Timestamps::AsText}, arena);
    if (!key || key->isNull()) return false;
    out.put(castValue(*key, Kind::CharArray, {}, arena));
    if (!putFitted(members.next(), target.child(1), out, arena)) return false;
  }
  if (type.kind == Hive::Map) dropRepeatedKeys(out, start);
  return true;
}

bool putFitted(Value value, FitTarget target, ValueWriter& out, Arena& arena) {
  if (isContainer(value.kind()) && !target.type.children.empty()) {
    const size_t start = out.open(value.kind());
    if (!putMembers(value, target, out, arena)) return false;
    out.close(start);
    return true;
  }
  const auto fitted = fitValue(value, target, arena);
  if (fitted) out.put(*fitted);
  return fitted.has_value();
}

Fitted fitContainer(Value value, FitTarget target, const Type& shape, ValueWriter& out, Arena& arena) {
  if (isText(value.kind())) {
    const std::string_view text = trimmed(value.bytes());
    if (text.empty()) return Value();
    value = castValue({Kind::Bytes, text}, shape, {}, arena);
    if (value.bytes().empty() && text.size() != 2) return std::nullopt;  // Pig reads {1,2} as an empty bag
  }
  if (!putMembers(value, target, out, arena)) return std::nullopt;
  return Value(value.kind(), out.finish());
}

template <class T>
FittedColumn fitNumberFields(const FieldTexts& fields, Kind kind, FitTarget target, Arena& arena) {
  const Column column{kind, arena.allocate<T>(fields.rows), fields.nulls};
  const auto refused = readShortNumbers(fields, column.as<T>(), [&](size_t row) {
    const auto value = fitValue({Kind::Bytes, fields.texts[row]}, target, arena);
    if (value) column.setValue(row, *value, arena);
    return value.has_value();
  });
  return refused ? FittedColumn(std::unexpect, *refused) : column;
}

// Whether every value of the pigType() is one of the type.
bool holdsAnyValue(const HiveType& type) {
  if (type.kind == Hive::Map && type.children[0].kind != Hive::String) return false;
  if (!type.children.empty()) return std::ranges::all_of(type.children, holdsAnyValue);
  return plainKind(type.kind) && type.kind != Hive::TinyInt && type.kind != Hive::SmallInt;
}

using RowFitter = std::function<Batch(Batch, Arena&)>;

class FittingSink : public Sink {
 public:
  FittingSink(std::unique_ptr<Sink> sink, RowFitter fit) : sink_(std::move(sink)), fit_(std::move(fit)) {}

  std::unique_ptr<Writer> writer() override { return std::make_unique<FittingWriter>(sink_->writer(), fit_); }
  void finish() override { sink_->finish(); }
  void abandon() override { sink_->abandon(); }

 private:
  class FittingWriter : public Writer {
   public:
    FittingWriter(std::unique_ptr<Writer> next, const RowFitter& fit) : next_(std::move(next)), fit_(fit) {}

    void beginSplit(size_t index) override { next_->beginSplit(index); }
    void endSplit() override { next_->endSplit(); }
    void finish() override { next_->finish(); }
    void write(const Batch& batch) override {
      next_->write(fit_(batch, arena_));
      arena_.reset();
    }

   private:
    std::unique_ptr<Writer> next_;
    const RowFitter& fit_;
    Arena arena_;
  };

  std::unique_ptr<Sink> sink_;
  RowFitter fit_;
};

}  // namespace

std::optional<Value> fitValue(Value value, FitTarget target, Arena& arena) {
  const Hive kind = target.type.kind;
  if (value.isNull()) return value;
  if (kind == Hive::Binary) return castValue(value, Kind::Bytes, {}, arena);
  if (kind == Hive::String) {
    if (value.kind() == Kind::CharArray) return value;
    return Value::text(bytesToText(castValue(value, Kind::Bytes, {}, arena).bytes(), arena));
  }
  if (!target.type.children.empty()) {
    ValueWriter out(arena);
    return fitContainer(value, target, isText(value.kind()) ? outline(target.type) : Type(), out, arena);
  }
  if (isText(value.kind())) {
    const std::string_view text = trimmed(value.bytes());
    return text.empty() ? Value() : fitText(text, target, arena);
  }
  if (value.kind() == Kind::DateTime) return fitDateTime(value, target, arena);
  if (isNumber(value.kind()) && isNumeric(kind)) return fitNumber(value, target, arena);
  return value.kind() == Kind::Boolean && kind == Hive::Boolean ? Fitted(value) : std::nullopt;
}

FittedColumn fitColumn(const Column& column, size_t rows, FitTarget target, Arena& arena) {
  const HiveType& type = target.type;
  if (!type.children.empty()) {
    const Type shape = outline(type);
    ValueWriter out(arena);
    return fitEach(rows, target, arena, [&](size_t row) {
      return column.nulls[row] ? Value() : fitContainer(column.value(row), target, shape, out, arena);
    });
  }
  if (type.kind == Hive::Date && hasPlainDates(column, rows)) return Column{Kind::CharArray, column.data, column.nulls};
  const bool widens = (column.kind == Kind::Int && (type.kind == Hive::BigInt || type.kind == Hive::Double)) ||
                      (column.kind == Kind::Bytes && type.kind == Hive::String);
  if (widens || (holdsAnyValue(type) && plainKind(type.kind) == column.kind)) {
    return castColumn(column, rows, pigType(type), {}, arena);
  }
  return fitEach(rows, target, arena, [&](size_t row) { return fitValue(column.value(row), target, arena); });
}

FittedColumn fitFields(const FieldTexts& fields, FitTarget target, Arena& arena) {
  switch (target.type.kind) {
    case Hive::Int: return fitNumberFields<int32_t>(fields, Kind::Int, target, arena);
    case Hive::BigInt: return fitNumberFields<int64_t>(fields, Kind::Long, target, arena);
    case Hive::Float: return fitNumberFields<float>(fields, Kind::Float, target, arena);
    case Hive::Double: return fitNumberFields<double>(fields, Kind::Double, target, arena);
    default:
      return fitColumn({fields.isUtf8 ? Kind::CharArray : Kind::Bytes, fields.texts, fields.nulls}, fields.rows, target,
                       arena);
  }
}

bool canFit(const Type& from, const HiveType& to) {
  const Kind kind = from.kind();
  if (isByteArray(kind) || kind == Kind::CharArray || to.kind == Hive::String || to.kind == Hive::Binary) return true;
  if (isNumber(kind)) return isNumeric(to.kind);
  if (kind == Kind::Boolean) return to.kind == Hive::Boolean;
  if (kind == Kind::DateTime) return to.kind == Hive::Date || to.kind == Hive::Timestamp;
  if (to.children.empty() || kind != containerKind(to.kind)) return false;
  if (kind == Kind::Map) return canFit(from.member(), to.children[1]);
  if (kind == Kind::Bag) {
    if (to.children[0].kind == Hive::Struct) return canFit(from.member(), to.children[0]);
    return from.member().fields().size() <= 1 && canFit(from.member().fieldType(0), to.children[0]);
  }
  return from.fields().empty() || std::ranges::equal(from.fields(), to.children, canFit, &Field::type);
}

std::string misfitMessage(std::string_view value, const TableField& field) {
  return fmt::format("{} does not fit the field '{}' ({})", quoteExcerpt(value), field.name, field.type.text());
}

std::unique_ptr<Sink> fitRows(std::unique_ptr<Sink> sink, const Type& row, std::vector<TableField> fields,
                              std::optional<Timestamps> timestamps) {
  if (row.isOpen() || row.fields().size() != fields.size()) {
    throw Error(Fault::Definition, fmt::format("the rows do not have the table's {} fields", fields.size()));
  }
  std::vector<size_t> converted;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!holdsAnyValue(fields[i].type) || row.fieldType(i) != pigType(fields[i].type)) converted.push_back(i);
  }
  if (converted.empty()) return sink;
  return std::make_unique<FittingSink>(std::move(sink), [=, fields = std::move(fields)](Batch batch, Arena& arena) {
    for (const size_t i : converted) {
      const auto nearest = batch.columns[i].kind == Kind::DateTime ? Timestamps::AsDateTime : Timestamps::AsText;
      const auto column =
          fitColumn(batch.columns[i], batch.rows, {fields[i].type, timestamps.value_or(nearest)}, arena);
      if (!column) throw Error(Fault::Data, misfitMessage(toText(batch.columns[i].value(column.error())), fields[i]));
      batch.columns[i] = *column;
    }
    return batch;
  });
}

WantedField::WantedField(ScanColumn column, TableField field) : column_(std::move(column)), field_(std::move(field)) {
  if (field_.type.kind != Hive::Map && column_.mapKey) {  // a bytearray that the script uses as a map
    field_.type = {.kind = Hive::Map, .children = {{Hive::String}, {Hive::Binary}}};
  }
  const HiveType& held = column_.mapKey ? field_.type.children[1] : field_.type;
  timestamps_ = column_.type == pigType(held, Timestamps::AsText) ? Timestamps::AsText : Timestamps::AsDateTime;
  held_ = pigType(held, timestamps_);
}

Column WantedField::deliver(const Column& fitted, size_t rows, const Zone& zone, Arena& arena) const {
  if (!column_.mapKey) return deliverValues(fitted, rows, zone, arena);
  const Column values = Column::uninitialised(held_.kind(), rows, arena);
  for (size_t row = 0; row < rows; ++row) {
    values.setValue(row, lookUp(Members(fitted.texts()[row]), *column_.mapKey), arena);
  }
  return deliverValues(values, rows, zone, arena);
}

Column WantedField::deliverValues(const Column& fitted, size_t rows, const Zone& zone, Arena& arena) const {
  return held_ == column_.type ? fitted : castColumn(fitted, rows, column_.type, zone, arena);
}

std::vector<WantedField> wantedFields(const std::vector<ScanColumn>& columns, const std::vector<TableField>& fields) {
  std::vector<WantedField> wanted;
  for (const ScanColumn& column : columns) {
    if (column.field == ScanColumn::kWholeRow) throw Error(Fault::Definition, "the table declares no fields");
    wanted.emplace_back(column, column.field < std::ssize(fields) ? fields[column.field] : TableField());
  }
  return wanted;
}

}  // namespace drover
