// Pig's functions that take regular expressions.
#include "engine/functions/families.h"
#include "engine/functions/support/bags.h"
#include "engine/functions/support/cached.h"
#include "engine/functions/support/replace.h"

namespace drover {
namespace {

using MaybeBytes = std::optional<std::string_view>;

// A malformed literal is refused before the job starts.
Cached<Regex> checkedPatterns(const Call& call) {
  Cached<Regex> patterns;
  if (const auto pattern = call.constant(1)) patterns(*pattern);
  return patterns;
}

Value groupValue(const Regex& regex, size_t number) {
  const auto group = regex.group(number);
  return group ? Value::text(*group) : Value();
}

RowFunction matches(const Call& call) {
  return [patterns = checkedPatterns(call)](Row& row) mutable { return patterns(row.text(1)).matches(row.text(0)); };
}

RowFunction extract(const Call& call) {
  return [patterns = checkedPatterns(call), whole = call.flag(0, false)](Row& row) mutable -> MaybeBytes {
    Regex& regex = patterns(row.text(1));
    return (whole ? regex.matches(row.text(0)) : regex.find(row.text(0))) ? regex.group(row.integer(2)) : std::nullopt;
  };
}

RowFunction extractAll(const Call& call) {
  return [patterns = checkedPatterns(call), whole = call.flag(0, true)](Row& row) mutable -> MaybeBytes {
    Regex& regex = patterns(row.text(1));
    if (!(whole ? regex.matches(row.text(0)) : regex.find(row.text(0)))) return {};
    for (size_t group = 1; group <= regex.groupCount(); ++group) row.out.put(groupValue(regex, group));
    return row.out.finish();
  };
}

RowFunction search(const Call& call) {
  return [patterns = checkedPatterns(call)](Row& row) mutable -> MaybeBytes {
    Regex& regex = patterns(row.text(1));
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
  const auto put = [&](std::string_view piece) {
    if (container == Kind::Bag) {
      putTupleOfPart(out, piece, text);
    } else {
      putPart(out, Kind::CharArray, piece, text);
    }
    if (!piece.empty() || limit != 0 || text.empty()) kept = out.size();
  };
  size_t from = 0;
  int32_t pieces = 1;
  for (bool found = regex.find(text); found && pieces != limit; found = regex.findNext()) {
    const auto [start, end] = regex.bounds();
    if (end == 0) continue;
    put(text.substr(from, start - from));
    from = end;
    ++pieces;
  }
  put(text.substr(from));
  out.truncate(kept);
  return out.finish();
}

RowFunction splitting(const Call& call) {
  return
      [patterns = Cached<LenientRegex>(), container = call.binding.result.type.kind()](Row& row) mutable -> MaybeBytes {
        auto& regex = patterns(row.size() > 1 ? row.text(1) : "\\s").regex;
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
            "Replaces every match; `$1` stands for a group. A malformed pattern or replacement gives null.",
            [patterns = Cached<LenientRegex>()](Row& row) mutable {
              return replaceAll(row.text(0), patterns(row.text(1)), row.text(2), row.out);
            });
  table.add("STRSPLIT", "(text: chararray, [pattern: chararray], [limit: int]) -> tuple",
            "The pieces between matches, by default of `\\s`. Without a limit, empty pieces at the end are dropped.",
            splitting);
  table.add("STRSPLITTOBAG", "(text: chararray, [pattern: chararray], [limit: int]) -> bag",
            "As `STRSPLIT`, a tuple for each piece.", splitting);
}

}  // namespace drover
