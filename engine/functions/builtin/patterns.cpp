// Pig's functions that take regular expressions.
#include "engine/functions/families.h"
#include "engine/functions/support/bags.h"
#include "engine/functions/support/cached.h"
#include "engine/functions/support/replace.h"

namespace drover {
namespace {

using MaybeBytes = std::optional<std::string_view>;

Value groupValue(const Regex& regex, size_t number) {
  const auto group = regex.group(number);
  return group ? Value::text(*group) : Value();
}

RowFunction matches(const Call& call) {
  return [pattern = CompiledArgument<Regex>(call, 1)](Row& row) mutable { return pattern(row).accepts(row.text(0)); };
}

RowFunction extract(const Call& call) {
  return [pattern = CompiledArgument<Regex>(call, 1), whole = call.flag(0, false)](Row& row) mutable -> MaybeBytes {
    Regex& regex = pattern(row);
    return (whole ? regex.matches(row.text(0)) : regex.find(row.text(0))) ? regex.group(row.integer(2)) : std::nullopt;
  };
}

RowFunction extractAll(const Call& call) {
  return [pattern = CompiledArgument<Regex>(call, 1), whole = call.flag(0, true)](Row& row) mutable -> MaybeBytes {
    Regex& regex = pattern(row);
    if (!(whole ? regex.matches(row.text(0)) : regex.find(row.text(0)))) return {};
    for (size_t number = 1; number <= regex.groupCount(); ++number) {
      row.out.put(groupValue(regex, number));
    }
    return row.out.finish();
  };
}

RowFunction search(const Call& call) {
  return [pattern = CompiledArgument<Regex>(call, 1)](Row& row) mutable -> MaybeBytes {
    Regex& regex = pattern(row);
    if (regex.groupCount() == 0) failCall("the pattern has no group", "put what is wanted in parentheses");
    if (!regex.find(row.text(0))) return {};
    do {
      putTuple(row.out, {groupValue(regex, 1)});
    } while (regex.findNext());
    return row.out.finish();
  };
}

// As Java's String.split, into the members of a tuple or a bag.
std::string_view split(std::string_view text, Regex& regex, int32_t limit, Kind container, ValueWriter& out) {
  size_t kept = 0;  // what is written, without the empty pieces at its end
  const auto put = [&] [[gnu::always_inline]] (std::string_view piece) {
    if (container == Kind::Bag) {
      putTupleOfPart(out, piece, text);
    } else {
      putPart(out, Kind::CharArray, piece, text);
    }
    if (!piece.empty() || limit != 0 || text.empty()) kept = out.size();
  };
  size_t from = 0;
  int32_t pieces = 1;
  for (const auto [start, end] : regex.findAll(text)) {
    if (pieces == limit) break;
    if (end == 0) continue;
    put({text.data() + from, start - from});
    from = end;
    ++pieces;
  }
  put(text.substr(from));
  out.truncate(kept);
  return out.finish();
}

RowFunction replacing(const Call& call) {
  return [pattern = CompiledArgument<LenientRegex>(call, 1)](Row& row) mutable {
    return replaceAll(row.text(0), pattern(row), row.text(2), row.out);
  };
}

RowFunction splitting(const Call& call) {
  return [pattern = CompiledArgument<LenientRegex>(call, 1, "\\s"),
          container = call.binding.result.type.kind()](Row& row) mutable -> MaybeBytes {
    auto& regex = pattern(row).regex;
    if (!regex) return {};
    return split(row.text(0), *regex, row.size() > 2 ? row.integer(2) : 0, container, row.out);
  };
}

}  // namespace

void addPatterns(FunctionTable& table) {
  table.add("MATCHES", "(text: chararray, pattern: chararray) -> boolean",
            "The operator `text MATCHES pattern`: whether the whole text matches.", matches);
  table.add("REGEX_EXTRACT", "(text: chararray, pattern: chararray, group: int) -> chararray",
            "A group of the first match. With `DEFINE`'s `'true'`, the whole text must match.", extract);
  table.add("REGEX_EXTRACT_ALL", "(text: chararray, pattern: chararray) -> tuple",
            "All groups, if the whole text matches. With `DEFINE`'s `'false'`, those of the first match.", extractAll);
  table.add("REGEX_SEARCH", "(text: chararray, pattern: chararray) -> {(match: chararray)}",
            "Group 1 of every match; null if there is none.", search);
  table.add("REPLACE", "(text: chararray, pattern: chararray, replacement: chararray) -> chararray",
            "Replaces every match; `$1` stands for a group. A malformed pattern or replacement gives null.", replacing);
  table.add("STRSPLIT", "(text: chararray, [pattern: chararray], [limit: int]) -> tuple",
            "The pieces between matches, by default of `\\s`. Without a limit, empty pieces at the end are dropped.",
            splitting);
  table.add("STRSPLITTOBAG", "(text: chararray, [pattern: chararray], [limit: int]) -> bag",
            "As `STRSPLIT`, a tuple for each piece.", splitting);
}

}  // namespace drover
