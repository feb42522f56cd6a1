#include "engine/hosts/wire.h"

#include <algorithm>

#include "engine/values/text.h"

namespace drover::hosts {
namespace {

std::vector<Field> contentsOf(const Type& type) {
  if (type.kind() == Kind::Bag) return {{type.tupleName(), type.member()}};
  if (type.kind() == Kind::Map && !isByteArray(type.member().kind())) return {{"", type.member()}};
  return type.fields();
}

Type containing(Kind kind, std::vector<Field> contents) {
  if (contents.empty() || !isContainer(kind)) return kind;
  if (kind == Kind::Map) return Type::map(contents[0].type);
  if (kind == Kind::Tuple) return Type::tuple(std::move(contents));
  // Older functions leave out the tuple between a bag and its fields.
  if (contents.size() == 1 && contents[0].type.kind() == Kind::Tuple)
    return Type::bag(contents[0].type, contents[0].name);
  return Type::bag(Type::tuple(std::move(contents)));
}

void readOneByOne(const char* at, const Column& column, size_t rows) {
  for (size_t row = 0; row < rows; ++row) {
    const char* start = at;
    if (column.kind == Kind::Any) {
      column.nulls[row] = Value::decode(at).isNull();
      column.texts()[row] = {start, column.nulls[row] ? start : at};
    } else {
      column.texts()[row] = start;
      at += column.texts()[row].size() + 1;
    }
  }
}

void readTuples(size_t width, Members& message, const Column& tuples, size_t rows, Arena& arena) {
  std::vector<Column> fields(width);
  for (Column& field : fields) field = readColumn(message, rows, arena);
  ValueWriter out(arena);
  for (size_t row = 0; row < rows; ++row) {
    for (size_t i = 0; i < width && !tuples.nulls[row]; ++i) out.put(fields[i].value(row));
    tuples.texts()[row] = out.finish();
  }
}

void readBags(std::string_view sizes, Members& message, const Column& bags, size_t rows, Arena& arena) {
  const auto sizeOf = [sizes](size_t row) { return loadUnaligned<uint32_t>(sizes.data() + 4 * row); };
  size_t total = 0;
  for (size_t row = 0; row < rows; ++row) total += sizeOf(row);
  const Column tuples = readColumn(message, total, arena);
  ValueWriter out(arena);
  for (size_t row = 0, next = 0; row < rows; ++row) {
    for (const size_t end = next + sizeOf(row); next < end; ++next) out.put(tuples.value(next));
    bags.texts()[row] = out.finish();
  }
}

}  // namespace

void Message::putTexts(std::span<const std::string> texts) {
  const size_t start = open(Kind::Tuple);
  for (const auto& text : texts) putText(text);
  close(start);
}

void Message::putProperties(const Properties& properties) {
  const size_t start = open(Kind::Map);
  for (const auto& [name, value] : properties) {
    putText(name);
    putText(value);
  }
  close(start);
}

void Message::putFields(const std::vector<Field>& fields) {
  const size_t all = open(Kind::Tuple);
  for (const auto& [name, type] : fields) {
    const size_t one = open(Kind::Tuple);
    put(name.empty() ? Value() : Value::text(name));
    putNumber(static_cast<size_t>(type.kind()));
    if (const auto contents = contentsOf(type); contents.empty()) {
      put(Value());
    } else {
      putFields(contents);
    }
    close(one);
  }
  close(all);
}

void Message::putColumn(const Column& column, size_t rows) {
  const bool terminable = column.kind == Kind::CharArray && std::none_of(column.texts(), column.texts() + rows,
                                                                         [](auto text) { return text.contains('\0'); });
  const Kind kind = terminable || !isHeldAsBytes(column.kind) ? column.kind : Kind::Any;
  putNumber(static_cast<size_t>(kind));
  put(Kind::Bytes, {reinterpret_cast<const char*>(column.nulls), kind == Kind::Any ? 0 : rows});
  const size_t start = open(Kind::Bytes);
  if (kind == Kind::Any) {
    for (size_t row = 0; row < rows; ++row) put(column.value(row));
  } else if (terminable) {
    for (const auto text : std::span(column.texts(), rows)) {
      append(text);
      append('\0');
    }
  } else {
    append({column.as<char>(), rows * slotWidth(kind)});
  }
  close(start);
}

std::vector<std::string> readTexts(Members texts) {
  std::vector<std::string> all;
  for (const Value text : texts) all.emplace_back(text.bytes());
  return all;
}

std::vector<Field> readFields(Value fields) {
  std::vector<Field> all;
  for (const Value field : fields.members()) {
    Members parts = field.members();
    const std::string name(parts.next().bytes());
    const auto kind = static_cast<Kind>(parts.next().asInt());
    all.push_back({name, containing(kind, readFields(parts.next()))});
  }
  return all;
}

Column readColumn(Members& message, size_t rows, Arena& arena) {
  const auto kind = static_cast<Kind>(message.next().asInt());
  const auto nulls = message.next().bytes();
  const auto data = message.next().bytes();
  const Column column = Column::uninitialised(kind, rows, arena);
  if (kind != Kind::Any) std::memcpy(column.nulls, nulls.data(), rows);
  if (kind == Kind::Tuple) {
    readTuples(loadUnaligned<uint32_t>(data.data()), message, column, rows, arena);
  } else if (kind == Kind::Bag) {
    readBags(data, message, column, rows, arena);
  } else if (isHeldAsBytes(kind)) {
    readOneByOne(data.data(), column, rows);
  } else {
    std::memcpy(column.data, data.data(), data.size());
  }
  return column;
}

}  // namespace drover::hosts
