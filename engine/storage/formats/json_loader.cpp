// JsonLoader: an object on each line, whose members go by position. A bad record keeps the fields before its fault.
#include <fmt/format.h>

#include "engine/storage/formats/formats.h"
#include "engine/storage/formats/record_parser.h"
#include "engine/storage/formats/schema_file.h"
#include "engine/storage/text/json_parser.h"
#include "engine/storage/text/short_numbers.h"
#include "engine/values/cast.h"
#include "engine/values/maps.h"
#include "engine/values/schema_text.h"
#include "engine/values/text.h"
#include "system/ascii.h"

namespace drover {
namespace {

using MemberKind = JsonMember::Kind;

class JsonLineParser : public RecordParser {
 public:
  JsonLineParser(const std::vector<ScanColumn>& columns, const Type& row, Context& context)
      : RecordParser(columns, row, context.settings.zone), row_(row), context_(context) {}

  void start(Block block) override {
    normalizeLineEnds(block);
    rest_ = block.text();
    origin_ = block.origin;
    line_ = 0;
  }

 private:
  bool next(std::vector<Value>& fields, Arena& arena) override {
    if (rest_.empty()) return false;
    const std::string_view line = rest_.substr(0, rest_.find('\n')), record = trimmed(line);
    rest_.remove_prefix(line.size() + 1);
    const auto& declared = row_.fields();
    const size_t needed = std::min(fieldsNeeded(), declared.size());
    members_.clear();
    bool good = needed == 0 || (record.starts_with('{') && json_.split(record, members_, arena));
    for (size_t i = 0, count = std::min(needed, members_.size()); i < count; ++i) {
      const auto value = convert(members_[i], declared[i].type, arena);
      if (!value) {
        good = false;
        break;
      }
      fields.push_back(*value);
    }
    if (!good && fields.size() < needed && !record.empty()) noteBadRecord(record);
    ++line_;
    return true;
  }

  void noteBadRecord(std::string_view record) {
    context_.noteNulls("JsonLoader's records", 1, {origin_->path, origin_->offset + line_},
                       [origin = *origin_, line = line_, excerpt = quoteExcerpt(record)] {
                         return fmt::format("{}: {}", origin.place(line), excerpt);
                       });
  }

  // Nothing if the record is bad from here on.
  std::optional<Value> convert(JsonMember member, const Type& type, Arena& arena) {
    const Kind kind = type.kind();
    if (member.kind == MemberKind::Null) return Value();
    if (kind == Kind::CharArray) return Value::text(member.text);
    if (isByteArray(kind)) return Value(Kind::Bytes, member.text);
    if (isContainer(kind)) {
      const bool fits = member.kind == (kind == Kind::Bag ? MemberKind::Array : MemberKind::Object);
      return fits ? container(member.text, type, arena) : Value();
    }
    if (int64_t number = 0; member.kind == MemberKind::Number && (kind == Kind::Int || kind == Kind::Long) &&
                            parseShortNumber(member.text, number)) {
      if (kind == Kind::Long) return Value(number);
      return std::in_range<int32_t>(number) ? std::optional(Value(static_cast<int32_t>(number))) : std::nullopt;
    }
    if (!hasForm(member, kind)) return std::nullopt;
    const Value value = castValue({Kind::Bytes, member.text}, type, zone(), arena);
    return value.isNull() ? std::nullopt : std::optional(value);
  }

  static bool hasForm(const JsonMember& member, Kind kind) {
    if (kind == Kind::Boolean) return member.kind == MemberKind::Boolean;
    if (kind == Kind::DateTime) return member.kind == MemberKind::String;
    if (member.kind == MemberKind::Number)
      return kind != Kind::BigInteger || member.text.find_first_of(".eE") == std::string_view::npos;
    // These are how JsonStorage writes what JSON has no number for.
    return (kind == Kind::Float || kind == Kind::Double) && (member.text == "NaN" || member.text.ends_with("Infinity"));
  }

  std::optional<Value> container(std::string_view text, const Type& type, Arena& arena) {
    const size_t first = members_.size();
    if (!json_.split(text, members_, arena)) return std::nullopt;
    const size_t count = members_.size() - first;
    const bool isClosedTuple = type.kind() == Kind::Tuple && !type.isOpen();
    ValueWriter out(arena);
    for (size_t i = 0; i < (isClosedTuple ? type.fields().size() : count); ++i) {
      const JsonMember member = i < count ? members_[first + i] : JsonMember();
      const Type& inner = type.fieldType(i);
      const bool isLone = type.kind() == Kind::Bag && member.kind != MemberKind::Object;
      const auto value = type.kind() == Kind::Map ? mapValue(member, inner, arena)
                                                  : convert(member, isLone ? inner.fieldType(0) : inner, arena);
      if (!value) return std::nullopt;
      if (type.kind() == Kind::Map) out.put(Kind::CharArray, member.name);
      if (!isLone) {
        out.put(*value);
        continue;
      }
      const size_t tuple = out.open(Kind::Tuple);
      out.put(*value);
      for (size_t field = 1; field < inner.fields().size(); ++field) out.put(Value());
      out.close(tuple);
    }
    members_.resize(first);
    if (type.kind() == Kind::Map) dropRepeatedKeys(out, 0);
    return Value(type.kind(), out.finish());
  }

  // JsonStorage writes a map's values as strings, whatever their type.
  std::optional<Value> mapValue(const JsonMember& member, const Type& type, Arena& arena) {
    if (isByteArray(type.kind())) return convert(member, Kind::CharArray, arena);
    if (member.kind == MemberKind::String) return castValue({Kind::Bytes, member.text}, type, zone(), arena);
    return convert(member, type, arena);
  }

  Type row_;
  Context& context_;
  JsonParser json_;
  std::vector<JsonMember> members_;  // of each container that is being converted
  std::string_view rest_;
  const BlockOrigin* origin_ = nullptr;
  size_t line_ = 0;
};

}  // namespace

Reading readJson(const FormatCall& call) {
  const auto given = call.arguments.empty() ? std::nullopt : std::optional(parseSchema(call.argument(0)));
  const auto rowType = [call, given]() -> Type {
    if (given) return *given;
    if (const auto found = findSchemaFile(call.location, call.context)) return *found;
    if (call.filesIfAny().empty()) return Kind::Tuple;
    throw call.mistake(fmt::format("needs a schema, and there is no .pig_schema for '{}'", call.location),
                       "pass one, as in JsonLoader('id:int, name:chararray')");
  };
  const auto scan = [&context = call.context, rowType](std::vector<Path> files,
                                                       const std::vector<ScanColumn>& columns) {
    const auto makeParser = [columns, row = rowType(), &context] {
      return std::make_unique<JsonLineParser>(columns, row, context);
    };
    return scanBlocks({std::move(files)}, makeParser, context);
  };
  return {scan, rowType, false};
}

}  // namespace drover
