#include "engine/storage/text/json_text.h"

#include <fmt/format.h>

#include <cmath>

#include "engine/values/cast.h"
#include "engine/values/print.h"
#include "engine/values/text.h"

namespace drover {
namespace {

char* escapeUnit(char* out, uint32_t unit) { return fmt::format_to(out, "\\u{:04X}", unit); }

// Takes one character from the front.
char* escape(char* out, std::string_view& text) {
  const char32_t code = takeCodePoint(text);
  if (code > 0xFFFF) return escapeUnit(escapeUnit(out, 0xD7C0 + (code >> 10)), 0xDC00 + (code & 0x3FF));
  const size_t known = std::string_view("\"\\\b\f\n\r\t").find(static_cast<char>(code));
  if (known == std::string_view::npos) return escapeUnit(out, code);
  *out++ = '\\';
  *out++ = "\"\\bfnrt"[known];
  return out;
}

template <class T>
void appendNumber(T number, ByteBuffer& out) {
  const bool quoted = !std::isfinite(number);
  if (quoted) out.append('"');
  out.advanceTo(printNumber(out.reserve(kLongestNumber), number));
  if (quoted) out.append('"');
}

}  // namespace

void appendJsonString(std::string_view utf8, ByteBuffer& out) {
  char* at = out.reserve(6 * utf8.size() + 2);
  *at++ = '"';
  while (!utf8.empty()) {
    const auto byte = static_cast<uint8_t>(utf8.front());
    if (byte < ' ' || byte >= 0xF0 || byte == '"' || byte == '\\') [[unlikely]] {
      at = escape(at, utf8);
    } else {
      *at++ = static_cast<char>(byte);
      utf8.remove_prefix(1);
    }
  }
  *at++ = '"';
  out.advanceTo(at);
}

void appendJsonScalar(Value value, ByteBuffer& out, Arena& scratch) {
  switch (value.kind()) {
    case Kind::Null: return out.append("null");
    case Kind::Boolean: return out.append(value.asBoolean() ? "true" : "false");
    case Kind::Int: return appendNumber(int64_t{value.asInt()}, out);
    case Kind::Long: return appendNumber(value.asLong(), out);
    case Kind::Float: return appendNumber(value.asFloat(), out);
    case Kind::Double: return appendNumber(value.asDouble(), out);
    case Kind::BigInteger:
    case Kind::BigDecimal: return out.append(value.bytes());
    case Kind::CharArray: return appendJsonString(value.bytes(), out);
    default: {
      TextBuilder text(scratch);
      print(value, text);
      return appendJsonString(bytesToText(text.view(), scratch), out);
    }
  }
}

RowFormat jsonLines(const std::vector<std::string>& names, JsonValueFormat appendValue) {
  std::vector<std::string> labels;
  for (const std::string& name : names) {
    ByteBuffer quoted;
    appendJsonString(name, quoted);
    labels.push_back(fmt::format("{}{}:", labels.empty() ? '{' : ',', quoted.view()));
  }
  return [labels, appendValue = std::move(appendValue)](const Batch& batch, ByteBuffer& out, Arena& scratch) {
    for (size_t row = 0; row < batch.rows; ++row) {
      for (size_t i = 0; i < labels.size(); ++i) {
        out.append(labels[i]);
        const Column& column = batch.columns[i];
        const Value value = column.value(row);
        column.kind <= Kind::CharArray ? appendJsonScalar(value, out, scratch) : appendValue(value, i, out, scratch);
      }
      out.append(labels.empty() ? "{}\n" : "}\n");
    }
  };
}

}  // namespace drover
