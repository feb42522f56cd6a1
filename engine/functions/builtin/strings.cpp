// Pig's functions on chararrays, apart from those that take regular expressions.
#include <fmt/format.h>

#include <algorithm>

#include "engine/functions/families.h"
#include "engine/functions/support/bags.h"
#include "engine/functions/support/cached.h"
#include "engine/functions/support/java_format.h"
#include "engine/functions/support/java_string.h"
#include "engine/functions/support/tokenizer.h"
#include "engine/values/cast.h"
#include "engine/values/print.h"
#include "engine/values/text.h"

namespace drover {
namespace {

std::optional<std::string_view> substring(Row& row) {
  const auto text = row.text(0);
  const int32_t from = row.integer(1), to = row.integer(2);
  if (from < 0 || to < from) return {};
  if (const auto head = text.substr(0, to); isAscii(head)) {
    return std::cmp_greater(from, head.size()) ? std::nullopt : std::optional(head.substr(from));
  }
  if (std::cmp_greater(from, utf16Length(text))) return {};
  return sliceUnits(text, from, to, row.arena);
}

// Pig's INDEXOF casts nothing, and finds nothing in a bytearray.
RowFunction indexOfUncast(const Call& call) {
  for (size_t i = 0; i < 2; ++i) call.binding.parameters[i] = call.site.arguments[i].type;
  return [](Row& row) -> std::optional<int32_t> {
    const Value text = row.value(0), wanted = row.value(1);
    if (text.kind() != Kind::CharArray || wanted.kind() != Kind::CharArray) return {};
    return indexOf(text.bytes(), wanted.bytes(), row.size() > 2 ? row.integer(2) : 0);
  };
}

std::string_view concatenate(Row& row) {
  for (size_t i = 0; i < row.size(); ++i) row.out.append(row.text(i));
  return row.out.finish();
}

// Values of unknown type give a bytearray, unless one of them turns out to be a chararray.
RowFunction concatenateUntyped(const Call& call) {
  if (std::ranges::all_of(call.binding.parameters, [](const Type& type) { return type.kind() == Kind::Bytes; })) {
    call.returns(Kind::Bytes);
    return [](Row& row) { return concatenate(row); };
  }
  return [](Row& row) -> Value {
    const auto& values = row.values();
    if (std::ranges::any_of(values, &Value::isNull)) return {};
    for (const Value value : values) print(value, row.out);
    if (!std::ranges::contains(values, Kind::CharArray, &Value::kind)) return {Kind::Bytes, row.out.finish()};
    return Value::text(bytesToText(row.out.finish(), row.arena));
  };
}

RowFunction tokenize(const Call& call) {
  call.binding.result.name = "bag_of_tokenTuples_from_" + (call.name(0).empty() ? "null" : call.name(0));
  return [tokenizer = CompiledArgument<Tokenizer>(call, 1, " \",()*")](Row& row) mutable {
    return tokenizer(row).tokenize(row.text(0), row.out);
  };
}

RowFunction sprintf(const Call& call) {
  return [format = CompiledArgument<JavaFormat>(call, 0)](Row& row) mutable -> std::optional<std::string_view> {
    const auto arguments = std::span(row.values()).subspan(1);
    if (std::ranges::any_of(arguments, &Value::isNull)) return {};
    format(row).format(arguments, row.zone(), row.arena, row.out);
    return row.out.finish();
  };
}

}  // namespace

void addStrings(FunctionTable& table) {
  constexpr std::string_view kTextToText = "(text: chararray) -> chararray";
  table.add("UPPER", kTextToText, "In upper case, by Unicode's rules.",
            [](Row& row) { return changeCase(row.text(0), LetterCase::Upper, row.arena); });
  table.add("LOWER", kTextToText, "In lower case, by Unicode's rules.",
            [](Row& row) { return changeCase(row.text(0), LetterCase::Lower, row.arena); });
  table.add("UCFIRST", kTextToText, "With its first character in upper case.",
            [](Row& row) { return changeFirstCase(row.text(0), LetterCase::Upper, row.arena); });
  table.add("LCFIRST", kTextToText, "With its first character in lower case.",
            [](Row& row) { return changeFirstCase(row.text(0), LetterCase::Lower, row.arena); });
  table.add("TRIM", kTextToText, "Without spaces and control characters at either end.",
            [](Row& row) { return trimBlanks(row.text(0)); });
  table.add("LTRIM", kTextToText, "Without leading spaces.", [](Row& row) {
    const auto text = row.text(0);
    return text.substr(std::min(text.find_first_not_of(' '), text.size()));
  });
  table.add("RTRIM", kTextToText, "Without trailing spaces.",
            [](Row& row) { return row.text(0).substr(0, row.text(0).find_last_not_of(' ') + 1); });
  table.add("SUBSTRING", "(text: chararray, from: int, to: int) -> chararray",
            "From index `from`, counted from 0, up to `to` or the end. Other bad indexes give null.",
            [](Row& row) { return substring(row); });
  table.add("INDEXOF", "(text: chararray, wanted: chararray, [from: int]) -> int",
            "The index of the first occurrence, or -1. An untyped argument gives null, as in Pig: cast it.",
            indexOfUncast);
  table.add("LAST_INDEX_OF", "(text: chararray, wanted: chararray) -> int", "The index of the last occurrence, or -1.",
            [](Row& row) { return lastIndexOf(row.text(0), row.text(1)); });
  table.add("STARTSWITH", "(text: chararray, prefix: chararray) -> boolean", "Whether it starts so.",
            [](Row& row) { return row.text(0).starts_with(row.text(1)); });
  table.add("ENDSWITH", "(text: chararray, suffix: chararray) -> boolean", "Whether it ends so.",
            [](Row& row) { return row.text(0).ends_with(row.text(1)); });
  table.add("EqualsIgnoreCase", "(a: chararray, b: chararray) -> boolean",
            "Compares character by character, in either case.",
            [](Row& row) { return equalInAnyCase(row.text(0), row.text(1)); });
  table.add("CONCAT", "(parts: chararray..) -> chararray", "Joins them.", [](Row& row) { return concatenate(row); });
  table.overload("(parts: bytearray..) -> bytearray", concatenateUntyped);
  table.overload("(fields: any..) -> bytearray", [](const Call& call) {
    if (!call.spreads()) failCall("it takes chararrays or bytearrays", "cast the other arguments to chararray");
    return concatenateUntyped(call);
  });
  table.alias("StringConcat", "CONCAT");
  table.add("TOKENIZE", "(text: chararray, [separators: chararray]) -> {tuple_of_tokens: (token: chararray)}",
            "The words between any of the characters in `separators`: by default space and `\",()*`.", tokenize);
  table.add("SPRINTF", "(format: chararray, [values: any..]) -> chararray", "Formats as Java's `String.format` does.",
            sprintf);
}

}  // namespace drover
