// Piggybank's functions on chararrays, and its conditionals.
#include <fmt/format.h>

#include "engine/functions/families.h"
#include "engine/functions/support/bags.h"
#include "engine/functions/support/cached.h"
#include "engine/functions/support/java_string.h"
#include "engine/functions/support/replace.h"
#include "engine/values/cast.h"
#include "engine/values/compare.h"
#include "engine/values/number_text.h"

namespace drover {
namespace {

std::string_view reverse(Row& row) {
  std::string_view rest = row.text(0);
  char* const out = row.arena.allocate(rest.size());
  while (!rest.empty()) {
    const char* start = rest.data();
    takeCodePoint(rest);
    std::copy(start, rest.data(), out + rest.size());
  }
  return {out, row.text(0).size()};
}

// FNV-1 as Piggybank has it: with a basis of its own, and signed bytes.
int64_t hashFnv(Row& row) {
  uint32_t hash = 33554467;
  for (const char byte : row.text(0)) hash = hash * 0x01000193 ^ static_cast<int8_t>(byte);
  const int64_t magnitude = std::abs(int64_t{static_cast<int32_t>(hash)});
  return row.size() > 1 && row.integer(1) > 0 ? magnitude % row.integer(1) : magnitude;
}

std::string_view stuff(Row& row) {
  const auto text = row.text(0);
  const int64_t start = truncateTo<int32_t>(row.real(1)), length = truncateTo<int32_t>(row.real(2));
  const int64_t size = utf16Length(text);
  if (start < 0 || start >= size || length < 0) {
    failCall(fmt::format("the start {} or the length {} is out of range for {}", start, length, quoteExcerpt(text)));
  }
  row.out.append(sliceUnits(text, 0, start, row.arena));
  row.out.append(row.text(3));
  row.out.append(sliceUnits(text, start + length, size, row.arena));
  return row.out.finish();
}

std::optional<std::string_view> replaceEach(Row& row, Cached<LenientRegex>& patterns) {
  std::optional text = row.text(0);
  for (Members map = row.members(1); text && !map.empty();) {
    LenientRegex& pattern = patterns(map.next().bytes());
    const Value replacement = castValue(map.next(), Kind::CharArray, row.zone(), row.arena);
    text = replacement.isNull() ? std::nullopt : replaceAll(*text, pattern, replacement.bytes(), row.out);
  }
  return text;
}

bool isNumeric(Row& row) {
  const auto isDigits = [](std::string_view text) { return !text.empty() && std::ranges::all_of(text, isDigit); };
  const auto text = row.text(0).substr(row.text(0).starts_with('-'));
  const size_t point = text.find('.');
  return isDigits(text.substr(0, point)) && (point == text.npos || isDigits(text.substr(point + 1)));
}

// The arguments from `first` on are pairs of a case and a result, and then one more result.
void requireCases(const Call& call, size_t first) {
  if ((call.size() - first) % 2 == 0)
    failCall("an argument is missing: the last one is the result if nothing else fits");
}

RowFunction decode(const Call& call) {
  requireCases(call, 1);
  return [](Row& row) {
    size_t i = 1;
    while (i + 1 < row.size() && compareValues(row.value(0), row.value(i)) != 0) i += 2;
    return row.value(std::min(i + 1, row.size() - 1));
  };
}

RowFunction bin(const Call& call) {
  requireCases(call, 1);
  return [](Row& row) {
    size_t i = 1;
    while (i + 1 < row.size() && !(row.real(0) <= requireNumber(row.value(i + 1)))) i += 2;
    return row.value(i);
  };
}

RowFunction firstTrue(const Call& call) {
  requireCases(call, 0);
  for (size_t i = 0; i + 1 < call.size(); i += 2) {
    if (!canCast(call.type(i), Kind::Boolean)) failCall(fmt::format("argument {} must be a boolean", i + 1));
    call.binding.parameters[i] = Kind::Boolean;
  }
  return [](Row& row) {
    for (size_t i = 0; i + 1 < row.size(); i += 2) {
      if (row.isNull(i)) return Value();
      if (row.get<bool>(i)) return row.value(i + 1);
    }
    return row.value(row.size() - 1);
  };
}

std::optional<std::string_view> hostOf(Row& row) {
  std::string_view url = trimBlanks(row.text(0));
  const std::string scheme = lowerCase(url.substr(0, url.find(':')));
  if (!url.contains(':') || (scheme != "http" && scheme != "https" && scheme != "ftp" && scheme != "file")) return {};
  url.remove_prefix(scheme.size() + 1);
  if (!url.starts_with("//")) return "";
  url = url.substr(2, url.find_first_of("/?#", 2) - 2);
  url.remove_prefix(url.rfind('@') + 1);
  return changeCase(url.substr(0, url.starts_with('[') ? url.find(']') + 1 : url.find(':')), LetterCase::Lower,
                    row.arena);
}

}  // namespace

void addPiggybankText(FunctionTable& table) {
  table.enterPackage(piggybankPackage(".string"));
  static constexpr std::pair<std::string_view, std::string_view> kOlderNames[] = {
      {"UPPER", "UPPER"},
      {"LOWER", "LOWER"},
      {"SUBSTRING", "SUBSTRING"},
      {"INDEXOF", "INDEXOF"},
      {"LASTINDEXOF", "LAST_INDEX_OF"},
      {"REPLACE", "REPLACE"},
      {"Trim", "TRIM"},
      {"UcFirst", "UCFIRST"},
      {"LcFirst", "LCFIRST"},
      {"Split", "STRSPLIT"},
      {"RegexExtract", "REGEX_EXTRACT"},
      {"RegexExtractAll", "REGEX_EXTRACT_ALL"}};
  for (const auto& [name, original] : kOlderNames) table.alias(name, original);
  table.add("LENGTH", "(text: chararray) -> int", "Its UTF-16 units.",
            [](Row& row) -> int32_t { return utf16Length(row.text(0)); });
  table.add("Reverse", "(text: chararray) -> chararray", "Its characters, last first.", &reverse);
  table.add(
      "RegexMatch", "(text: chararray, pattern: chararray) -> int", "1 if the whole text matches, else 0.",
      [patterns = Cached<Regex>()](Row& row) mutable -> int32_t { return patterns(row.text(1)).accepts(row.text(0)); });
  table.add("HashFNV", "(text: chararray, [buckets: int]) -> long", "A 32-bit FNV-1 hash, modulo `buckets`.", &hashFnv);
  for (const auto* name : {"HashFNV1", "HashFNV2"}) table.alias(name, "HashFNV");
  table.add("Stuff", "(text: chararray, start: double, length: double, inserted: chararray?) -> chararray",
            "Replaces `length` units from the index `start`.", &stuff);
  table.add("REPLACE_MULTI", "(text: chararray, replacements: map) -> chararray",
            "`REPLACE` with each pattern and its replacement in turn.",
            [patterns = Cached<LenientRegex>()](Row& row) mutable { return replaceEach(row, patterns); });

  table.enterPackage(piggybankPackage(""));
  constexpr std::string_view kTest = "(text: chararray?) -> boolean";
  table.add("IsNumeric", kTest, "Whether it is digits, maybe with a minus sign and a fraction.", &isNumeric);
  table.add("IsInt", kTest, "Whether it spells an int.", [](Row& row) {
    const auto value = parseInteger(row.text(0));
    return value && std::in_range<int32_t>(*value);
  });
  table.add("IsLong", kTest, "Whether it spells a long.",
            [](Row& row) { return parseInteger(row.text(0)).has_value(); });
  table.add("IsDouble", kTest, "Whether it spells a floating-point number.",
            [](Row& row) { return bytesToDouble(row.text(0)).has_value(); });
  table.alias("IsFloat", "IsDouble");

  table.enterPackage(piggybankPackage(".decode"));
  table.add("Decode", "(value: any, cases_and_results: any?..) -> chararray",
            "The result after the first case that equals the value, or else the last argument.", decode);
  table.add("Bin", "(value: double, names_and_bounds: any?..) -> chararray",
            "The name before the first bound that the value does not exceed, or else the last.", bin);
  table.add("BinCond", "(conditions_and_results: any?..) -> chararray",
            "The result after the first true condition, or else the last argument.", firstTrue);

  table.enterPackage(piggybankPackage(".util.apachelogparser"));
  table.add("HostExtractor", "(url: chararray) -> chararray", "The host, in lower case; null for what is no URL.",
            &hostOf);
}

}  // namespace drover
