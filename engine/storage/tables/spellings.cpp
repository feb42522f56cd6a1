#include "engine/storage/tables/spellings.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include "diagnostics/error.h"
#include "engine/storage/text/json_text.h"
#include "engine/values/cast.h"
#include "engine/values/maps.h"
#include "engine/values/print.h"
#include "system/ascii.h"

namespace drover {
namespace {

using Hive = HiveType::Kind;
using MemberKind = JsonMember::Kind;

template <class Buffer>
void appendBase64(std::string_view bytes, Buffer& out) {
  auto* into = reinterpret_cast<uint8_t*>(out.reserve(bytes.size() / 3 * 4 + 5));
  out.advance(EVP_EncodeBlock(into, reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int>(bytes.size())));
}

// As in Hive, text that is not Base64 stands for itself.
Value readBase64(std::string_view text, Arena& arena) {
  auto* bytes = arena.allocate<uint8_t>(text.size());
  const int size = EVP_DecodeBlock(bytes, reinterpret_cast<const uint8_t*>(text.data()), static_cast<int>(text.size()));
  const int padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
  if (size < padding) return {Kind::Bytes, text};
  return {Kind::Bytes, std::string_view(reinterpret_cast<char*>(bytes), size - padding)};
}

Value elementOf(Value tuple, const HiveType& element) {
  return element.kind == Hive::Struct ? tuple : tuple.members().next();
}

void putElement(Value value, const HiveType& element, ValueWriter& out) {
  if (element.kind == Hive::Struct) return out.put(value);
  const size_t tuple = out.open(Kind::Tuple);
  out.put(value);
  out.close(tuple);
}

bool putKey(std::string_view text, const HiveType& type, ValueWriter& out, Arena& arena) {
  const auto key = fitValue({Kind::Bytes, text}, {type, Timestamps::AsText}, arena);
  if (key && !key->isNull()) out.put(castValue(*key, Kind::CharArray, {}, arena));
  return key && !key->isNull();
}

Value finish(const HiveType& type, ValueWriter& out) {
  if (type.kind == Hive::Map) dropRepeatedKeys(out, 0);
  return {type.kind == Hive::Map ? Kind::Map : type.kind == Hive::Array ? Kind::Bag : Kind::Tuple, out.finish()};
}

size_t levelsOf(const HiveType& type) {
  size_t levels = 0;
  for (const HiveType& child : type.children) levels = std::max(levels, 1 + levelsOf(child));
  return levels + (type.kind == Hive::Map);
}

// Takes the text before the delimiter, and leaves nothing if there is none.
std::string_view takeItem(std::optional<std::string_view>& rest, char delimiter) {
  const std::string_view text = rest.value_or("");
  const size_t end = text.find(delimiter);
  rest = end == std::string_view::npos ? std::nullopt : std::optional(text.substr(end + 1));
  return text.substr(0, end);
}

}  // namespace

void appendAsJson(Value value, const HiveType& type, ByteBuffer& out, Arena& scratch) {
  if (type.kind == Hive::Binary && !value.isNull()) {
    out.append('"');
    appendBase64(value.bytes(), out);
    return out.append('"');
  }
  if (!isContainer(value.kind())) return appendJsonScalar(value, out, scratch);
  out.append(type.kind == Hive::Array ? '[' : '{');
  size_t index = 0;
  for (Members members = value.members(); !members.empty(); ++index) {
    if (index > 0) out.append(',');
    if (type.kind == Hive::Array) {
      appendAsJson(elementOf(members.next(), type.children[0]), type.children[0], out, scratch);
      continue;
    }
    const bool isMap = type.kind == Hive::Map;
    appendJsonString(isMap ? members.next().bytes() : type.names[index], out);
    out.append(':');
    appendAsJson(members.next(), type.children[isMap ? 1 : index], out, scratch);
  }
  out.append(type.kind == Hive::Array ? ']' : '}');
}

std::optional<size_t> findMemberName(std::string_view name, const std::vector<std::string>& names, size_t likely) {
  if (likely < names.size() && names[likely] == name) return likely;
  for (size_t i = 0; i < names.size(); ++i) {
    if (equalsIgnoringCase(names[i], name)) return i;
  }
  // JsonStorage writes the names `a::b` and `$1` for the fields that a table calls `b` and `_c1`.
  if (name.starts_with('$')) return findMemberName("_c" + std::string(name.substr(1)), names, likely);
  const size_t colons = name.rfind("::");
  return colons == std::string_view::npos ? std::nullopt : findMemberName(name.substr(colons + 2), names, likely);
}

std::optional<Value> JsonValueReader::read(const JsonMember& member, FitTarget target, Arena& arena) {
  const HiveType& type = target.type;
  if (member.kind == MemberKind::Null) return Value();
  if (type.kind == Hive::Binary) return readBase64(member.text, arena);
  if (type.children.empty()) return fitValue(Value::text(member.text), target, arena);
  if (member.kind != (type.kind == Hive::Array ? MemberKind::Array : MemberKind::Object)) return std::nullopt;
  const size_t first = members_.size();
  ValueWriter out(arena);
  const bool fits = parser_.split(member.text, members_, arena) && putMembers(first, target, out, arena);
  members_.resize(first);
  return fits ? std::optional(finish(type, out)) : std::nullopt;
}

bool JsonValueReader::putMembers(size_t first, FitTarget target, ValueWriter& out, Arena& arena) {
  const HiveType& type = target.type;
  if (type.kind == Hive::Struct) return putStruct(first, target, out, arena);
  const FitTarget inner = target.child(type.children.size() - 1);
  for (size_t i = first, end = members_.size(); i < end; ++i) {
    const JsonMember member = members_[i];
    auto value = read(member, inner, arena);
    if (!value && type.kind == Hive::Array && member.kind == MemberKind::Object) {
      // JsonStorage writes a bag's tuple of one field as an object.
      if (!parser_.split(member.text, members_, arena) || members_.size() != end + 1) return false;
      value = read(JsonMember(members_.back()), inner, arena);
      members_.resize(end);
    }
    if (!value || (type.kind == Hive::Map && !putKey(member.name, type.children[0], out, arena))) return false;
    type.kind == Hive::Map ? out.put(*value) : putElement(*value, inner.type, out);
  }
  return true;
}

bool JsonValueReader::putStruct(size_t first, FitTarget target, ValueWriter& out, Arena& arena) {
  const auto& names = target.type.names;
  const size_t end = members_.size();
  members_.resize(end + names.size());
  for (size_t i = first; i < end; ++i) {
    if (const auto place = findMemberName(members_[i].name, names, i - first)) members_[end + *place] = members_[i];
  }
  for (size_t i = 0; i < names.size(); ++i) {
    const auto value = read(JsonMember(members_[end + i]), target.child(i), arena);
    if (!value) return false;
    out.put(*value);
  }
  return true;
}

HiveNesting::HiveNesting(char collectionDelimiter, char mapKeyDelimiter, std::string nullAs)
    : delimiters_{collectionDelimiter, mapKeyDelimiter, 4, 5, 6, 7, 8}, nullAs_(std::move(nullAs)) {}

void HiveNesting::check(const TableField& field) const {
  if (levelsOf(field.type) <= delimiters_.size()) return;
  throw Error(Fault::Definition, fmt::format("the field '{}' is nested too deeply for Hive's delimiters", field.name),
              {}, "store the table as json, parquet or orc");
}

std::optional<Value> HiveNesting::read(std::string_view text, FitTarget target, Arena& arena, size_t level) const {
  const HiveType& type = target.type;
  if (text == nullAs_) return Value();
  if (type.kind == Hive::Binary) return readBase64(text, arena);
  if (type.children.empty()) return fitValue({Kind::Bytes, text}, target, arena);
  ValueWriter out(arena);
  std::optional<std::string_view> rest = text;
  if (type.kind == Hive::Struct) {
    for (size_t i = 0; i < type.children.size(); ++i) {
      const auto value = rest ? read(takeItem(rest, delimiters_[level]), target.child(i), arena, level + 1) : Value();
      if (!value) return std::nullopt;
      out.put(*value);
    }
    return rest ? std::nullopt : std::optional(finish(type, out));
  }
  const bool isMap = type.kind == Hive::Map;
  while (rest && !text.empty()) {
    std::optional<std::string_view> item = takeItem(rest, delimiters_[level]);
    if (isMap && !putKey(takeItem(item, delimiters_[level + 1]), type.children[0], out, arena)) return std::nullopt;
    const auto value = item ? read(*item, target.child(isMap), arena, level + 1 + isMap) : Value();
    if (!value) return std::nullopt;
    isMap ? out.put(*value) : putElement(*value, type.children[0], out);
  }
  return finish(type, out);
}

bool HiveNesting::print(Value value, const HiveType& type, TextBuilder& out, size_t level) const {
  if (!isContainer(value.kind())) {
    const size_t start = out.size();
    if (value.isNull()) {
      out.append(nullAs_);
    } else {
      value.kind() == Kind::Bytes ? appendBase64(value.bytes(), out) : drover::print(value, out);
    }
    return out.view().find_first_of(std::string_view(delimiters_).substr(0, level), start) == std::string_view::npos;
  }
  bool fits = true;
  size_t index = 0;
  for (const Value member : value.members()) {
    const bool isMap = type.kind == Hive::Map, isArray = type.kind == Hive::Array;
    if (index > 0) out.append(delimiters_[level + (isMap && index % 2 == 1)]);
    const HiveType& child = type.children[index++ % type.children.size()];
    fits &= print(isArray ? elementOf(member, child) : member, child, out, level + 1 + isMap);
  }
  return fits;
}

}  // namespace drover
