#include "engine/storage/text/json_parser.h"

#include <simdjson.h>

#include "engine/values/cast.h"
#include "system/ascii.h"

namespace drover {
namespace {

namespace json = simdjson::ondemand;
using MemberKind = JsonMember::Kind;

static_assert(simdjson::SIMDJSON_PADDING <= Arena::kSlack);

// The library only checks a number that it converts, and we keep the digits as written.
bool isNumber(std::string_view text) {
  const char *at = text.data(), *const end = at + text.size();
  const auto skip = [&](char one, char other) {
    const bool found = at != end && (*at == one || *at == other);
    at += found;
    return found;
  };
  const auto digits = [&] {
    const char* start = at;
    while (at != end && isDigit(*at)) ++at;
    return at != start;
  };
  skip('-', '-');
  if (!digits() || (skip('.', '.') && !digits())) return false;
  if (skip('e', 'E')) {
    skip('+', '-');
    if (!digits()) return false;
  }
  return at == end;
}

// A malformed container, cut back to the members before its fault, and closed. Its text becomes valid UTF-8.
std::string_view salvage(std::string_view bytes, Arena& arena) {
  const std::string_view text = bytesToText(bytes, arena);
  size_t whole = 1, depth = 1;
  bool inString = false;
  for (size_t i = 1; i < text.size() && depth > 0; ++i) {
    const char c = text[i];
    if (inString) {
      if (static_cast<uint8_t>(c) < ' ') break;
      inString = c != '"';
      i += c == '\\';
    } else if (c == '"') {
      inString = true;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']') {
      if (--depth == 0) whole = i;
    } else if (c == ',' && depth == 1) {
      whole = i;
    }
    if (i + 1 == text.size() && depth == 1 && !inString && c != ',') whole = i + 1;
  }
  TextBuilder closed(arena);
  closed.append(text.substr(0, whole));
  closed.append(text.front() == '{' ? '}' : ']');
  return closed.finish();
}

}  // namespace

struct JsonParser::State {
  json::parser parser;
  bool hasEscapes = false;

  bool readValue(json::value value, JsonMember& member, Arena& arena) const {
    const std::string_view token = trimmed(value.raw_json_token());
    if (token.empty()) return false;
    member.text = token;
    switch (token.front()) {
      case '"': {
        member.kind = MemberKind::String;
        member.text = token.substr(1, token.size() - 2);
        json::raw_json_string consumed;  // a string that is merely skipped could be taken for a name
        if (!hasEscapes || !member.text.contains('\\')) return !value.get_raw_json_string().get(consumed);
        if (value.get_string(true).get(member.text)) return false;
        member.text = arena.copy(member.text);
        return true;
      }
      case '{':
      case '[':
        member.kind = token.front() == '{' ? MemberKind::Object : MemberKind::Array;
        if (value.raw_json().get(member.text)) return false;
        member.text = trimmed(member.text);
        return true;
      case 'n': member.kind = MemberKind::Null; return token == "null";
      case 't':
      case 'f': member.kind = MemberKind::Boolean; return token == "true" || token == "false";
      default: member.kind = MemberKind::Number; return isNumber(token);
    }
  }

  bool readObject(json::document& document, std::vector<JsonMember>& members, Arena& arena) const {
    json::object object;
    if (document.get_object().get(object)) return false;
    for (auto entry : object) {
      json::field field;
      if (std::move(entry).get(field)) return false;
      JsonMember member{field.escaped_key()};
      if (hasEscapes && member.name.contains('\\')) {
        if (field.unescaped_key(true).get(member.name)) return false;
        member.name = arena.copy(member.name);
      }
      if (!readValue(field.value(), member, arena)) return false;
      members.push_back(member);
    }
    return true;
  }

  bool readArray(json::document& document, std::vector<JsonMember>& members, Arena& arena) const {
    json::array array;
    if (document.get_array().get(array)) return false;
    for (auto element : array) {
      json::value value;
      JsonMember member;
      if (std::move(element).get(value) || !readValue(value, member, arena)) return false;
      members.push_back(member);
    }
    return true;
  }

  bool read(std::string_view text, std::vector<JsonMember>& members, Arena& arena) {
    json::document document;
    if (parser.iterate(text.data(), text.size(), text.size() + simdjson::SIMDJSON_PADDING).get(document)) return false;
    hasEscapes = text.contains('\\');
    return (text.front() == '{' ? readObject(document, members, arena) : readArray(document, members, arena)) &&
           document.at_end();
  }
};

JsonParser::JsonParser() : state_(std::make_unique<State>()) {}
JsonParser::~JsonParser() = default;

bool JsonParser::split(std::string_view container, std::vector<JsonMember>& members, Arena& arena) {
  if (!container.starts_with('{') && !container.starts_with('[')) return false;
  const size_t before = members.size();
  if (state_->read(container, members, arena)) return true;
  members.resize(before);
  state_->read(salvage(container, arena), members, arena);
  return false;
}

}  // namespace drover
