// Finds the fields of JSON objects, from all of them.
#include <fmt/format.h>

#include <algorithm>

#include "diagnostics/error.h"
#include "engine/import/readable_file.h"
#include "engine/import/records.h"
#include "engine/import/spellings.h"
#include "engine/storage/io/compression.h"
#include "engine/storage/text/json_parser.h"
#include "system/ascii.h"

namespace drover::importing {
namespace {

using Hive = HiveType::Kind;
using Kind = JsonMember::Kind;

constexpr size_t kMostMembers = 200;  // an inner object with more names is a map
constexpr size_t kMostFields = 10'000;
constexpr int kDeepest = 32;  // below, values are kept as text

// What the values at one place in the objects have in common.
struct Shape {
  std::optional<Hive> kind;  // none: only nulls so far
  std::vector<std::string> names;
  std::vector<Shape> children;

  HiveType type() const {
    HiveType type{kind.value_or(Hive::String)};
    if (type.kind == Hive::Map || (type.kind == Hive::Struct && names.empty())) {
      return {.kind = Hive::Map, .children = {{Hive::String}, {Hive::String}}};
    }
    if (type.kind != Hive::Array && type.kind != Hive::Struct) return type;
    type.names = names;
    for (const Shape& child : children) type.children.push_back(child.type());
    return type;
  }
};

Hive kindOf(const JsonMember& value) {
  switch (value.kind) {
    case Kind::Boolean: return Hive::Boolean;
    case Kind::Array: return Hive::Array;
    case Kind::Object: return Hive::Struct;
    case Kind::Number: {
      if (value.text.find_first_of(".eE") != std::string_view::npos) return Hive::Double;
      int64_t whole = 0;
      return std::from_chars(value.text.begin(), value.text.end(), whole).ec == std::errc() ? Hive::BigInt
                                                                                            : Hive::String;
    }
    default: {
      const bool isIso = value.text.size() >= 10 && value.text[4] == '-' && value.text[7] == '-';
      const auto moment = isIso ? readMoment(value.text, DateOrder::DayFirst) : std::nullopt;
      return !moment ? Hive::String : moment->seconds ? Hive::Timestamp : Hive::Date;
    }
  }
}

Hive commonKind(Hive a, Hive b) {
  const auto are = [&](Hive first, Hive second) { return std::minmax(a, b) == std::minmax(first, second); };
  if (a == b) return a;
  if (are(Hive::BigInt, Hive::Double)) return Hive::Double;
  if (are(Hive::Date, Hive::Timestamp)) return Hive::Timestamp;
  return are(Hive::Map, Hive::Struct) ? Hive::Map : Hive::String;
}

class FieldFinder {
 public:
  bool addObject(std::string_view text) {
    arena_.reset();
    return text.starts_with('{') && addMembers(arena_.copy(text), root_, 0);
  }

  std::vector<TableField> fields() const {
    std::vector<TableField> fields;
    for (size_t i = 0; i < root_.names.size(); ++i) fields.push_back({root_.names[i], root_.children[i].type()});
    return fields;
  }

 private:
  bool addValue(const JsonMember& value, Shape& shape, int depth) {
    if (value.kind == Kind::Null || shape.kind == Hive::String) return true;
    const Hive kind = depth < kDeepest ? kindOf(value) : Hive::String;
    shape.kind = commonKind(shape.kind.value_or(kind), kind);
    if (shape.kind == Hive::Array) shape.children.resize(1);
    return (shape.kind != Hive::Array && shape.kind != Hive::Struct) || addMembers(value.text, shape, depth);
  }

  bool addMembers(std::string_view container, Shape& shape, int depth) {
    std::vector<JsonMember> members;
    if (!parser_.split(container, members, arena_)) return false;
    size_t at = 0;
    for (const JsonMember& member : members) {
      if (shape.kind != Hive::Array) at = placeOf(member.name, shape, at + 1);
      const bool isName = !member.name.empty() && std::ranges::all_of(member.name, isWordCharacter);
      if (depth > 0 && shape.kind == Hive::Struct && (!isName || at == kMostMembers)) {
        shape = {Hive::Map};
        return true;
      }
      if (at == kMostFields) throw Error(Fault::Data, fmt::format("a table has at most {} columns", kMostFields));
      if (!addValue(member, shape.children[at], depth + 1)) return false;
    }
    return true;
  }

  // Objects mostly have their members in the same order, so `likely` is tried first.
  static size_t placeOf(std::string_view name, Shape& shape, size_t likely) {
    const auto isIt = [&](const std::string& known) { return equalsIgnoringCase(known, name); };
    if (likely < shape.names.size() && isIt(shape.names[likely])) return likely;
    const size_t at = std::ranges::find_if(shape.names, isIt) - shape.names.begin();
    if (at == shape.names.size()) {
      shape.names.push_back(lowerCase(name));
      shape.children.emplace_back();
    }
    return at;
  }

  JsonParser parser_;
  Arena arena_;
  Shape root_;
};

// Puts each element of the array on a line of its own. Whether they are JSON is checked when the lines are read.
void arrayToLines(const Path& from, const Path& to) {
  const auto reader = decompress(File::openForReading(from), codecOfFile(from.native()));
  File file = File::create(to);
  std::string in(1 << 20, '\0'), out;
  int64_t depth = 0;
  bool quoted = false, escaped = false, closed = false;
  while (const size_t size = reader->read(in.data(), in.size())) {
    for (const char c : std::string_view(in.data(), size)) {
      if (!quoted && isSpace(c)) continue;
      if (closed) throw Error(Fault::Data, fmt::format("{} has text after its array", from.filename().native()));
      const bool isStructure = !quoted;
      if (!std::exchange(escaped, !escaped && quoted && c == '\\') && c == '"') quoted = !quoted;
      if (isStructure && (c == ']' || c == '}')) closed = --depth == 0;
      if (depth > 0) out += isStructure && depth == 1 && c == ',' ? '\n' : c;
      if (isStructure && (c == '[' || c == '{')) ++depth;
    }
    file.write(std::exchange(out, {}));
  }
  if (!closed) throw Error(Fault::Data, fmt::format("{} ends inside its array", from.filename().native()));
  file.write("\n");
  file.close();
}

}  // namespace

ReadableFile readableJson(const Path& file, bool isArray, const Path& scratch, Context& context) {
  const Path lines = isArray ? scratch / "elements.json" : file;
  if (isArray) arrayToLines(file, lines);

  FieldFinder finder;
  uint64_t objects = 0;
  forEachRecord(lines, {'\x01', Dialect::Quotes::None}, context, [&](const Record& record) {
    if (record.isBlank()) return true;
    ++objects;
    if (record.cells.size() == 1 && finder.addObject(record.cells[0].text)) return true;
    if (isArray) {
      throw Error(Fault::Data,
                  fmt::format("{}: element {} of the array is no JSON object", file.filename().native(), objects));
    }
    throw Error(Fault::Data, record.place() + ": this line is no JSON object", {},
                "a table is one object on each line, or one array of objects");
  });
  if (finder.fields().empty()) throw Error(Fault::Data, fmt::format("{} has no fields", file.filename().native()));
  return {lines, {finder.fields(), TableFormat{TableFormat::Kind::Json}}};
}

}  // namespace drover::importing
