// Pig's functions that make and take apart tuples, bags and maps.
#include <fmt/format.h>

#include <algorithm>

#include "engine/functions/families.h"
#include "engine/functions/support/bags.h"
#include "engine/values/cast.h"
#include "engine/values/compare.h"
#include "engine/values/maps.h"
#include "engine/values/print.h"
#include "engine/values/regex.h"
#include "engine/values/text.h"

namespace drover {
namespace {

constexpr size_t kMostCubeDimensions = 20;

std::string_view tupleOfArguments(Row& row) {
  for (const Value value : row.values()) row.out.put(value);
  return row.out.finish();
}

RowFunction toTuple(const Call& call) {
  if (!call.spreads()) {
    call.returns(Type::tuple(call.fields()));
  } else if (call.size() == 1) {
    call.returns(call.type(0));
  }
  return &tupleOfArguments;
}

RowFunction toBag(const Call& call) {
  const Type member = call.spreads() ? Type() : commonType(call.binding.parameters);
  const bool hasTuples = std::ranges::contains(call.binding.parameters, Kind::Tuple, &Type::kind);
  call.returns(member.kind() == Kind::Tuple   ? Type::bag(member)
               : hasTuples && !call.spreads() ? Type::bag(Kind::Tuple)
                                              : bagOf({{{}, member}}));
  return [](Row& row) {
    for (const Value value : row.values()) {
      if (value.kind() == Kind::Tuple) {
        row.out.put(value);
      } else {
        putTuple(row.out, {value});
      }
    }
    return row.out.finish();
  };
}

void putEntry(Value key, Value value, Row& row) {
  if (key.kind() == Kind::Bytes) key = Value::text(bytesToText(key.bytes(), row.arena));
  if (key.kind() != Kind::CharArray) {
    failCall(fmt::format("a key must be a chararray, not {}", key.isNull() ? "null" : quoteExcerpt(toText(key))));
  }
  row.out.put(key);
  row.out.put(value);
}

std::string_view finishMap(Row& row) {
  dropRepeatedKeys(row.out, 0);
  return row.out.finish();
}

RowFunction toMap(const Call& call) {
  if (call.size() % 2 != 0 && !call.spreads()) failCall("it takes pairs of a key and a value, or one bag of them");
  std::vector<Type> values;
  for (size_t i = 1; i < call.size() && !call.spreads(); i += 2) values.push_back(call.type(i));
  call.returns(Type::map(commonType(values)));
  return [](Row& row) {
    const auto& arguments = row.values();
    if (arguments.size() % 2 != 0) failCall("a key has no value");
    for (size_t i = 0; i < arguments.size(); i += 2) putEntry(arguments[i], arguments[i + 1], row);
    return finishMap(row);
  };
}

RowFunction pairsToMap(const Call& call) {
  call.returns(Type::map(call.type(0).member().fieldType(1)));
  return [](Row& row) -> std::optional<std::string_view> {
    if (row.isNull(0)) return {};
    for (const Value pair : row.members(0)) {
      if (pair.members().count() != 2) failCall(fmt::format("{} is not a key and a value", quoteExcerpt(toText(pair))));
      putEntry(firstField(pair), pair.members().at(1), row);
    }
    return finishMap(row);
  };
}

RowFunction top(const Call& call) {
  call.returns(call.name(2), call.type(2));
  struct Candidate {
    Value key, tuple;
  };
  const bool ascending = equalsIgnoringCase(call.option(0, ""), "asc");
  return [ascending, candidates = std::vector<Candidate>()](Row& row) mutable {
    if (row.integer(1) < 0) failCall("the field's position is negative");
    const auto isBetter = [ascending](const Candidate& a, const Candidate& b) {
      const auto order = compareValues(a.key, b.key);
      return order == 0 ? a.tuple.bytes().data() < b.tuple.bytes().data() : (order < 0) == ascending;
    };
    candidates.clear();
    for (const Value tuple : row.members(2)) candidates.push_back({tuple.members().at(row.integer(1)), tuple});
    const auto end = candidates.begin() + std::clamp<ptrdiff_t>(row.integer(0), 0, std::ssize(candidates));
    std::partial_sort(candidates.begin(), end, candidates.end(), isBetter);
    for (auto best = candidates.begin(); best != end; ++best) row.out.put(best->tuple);
    return row.out.finish();
  };
}

// Puts the distinct tuples of `from` that are not in `without`.
void putDifference(Members from, Members without, Row& row) {
  ValueIndex seen(from.count() + without.count(), row.arena);
  for (const Value tuple : without) seen.add(tuple);
  putUnseen(from, seen, row.out);
}

std::string_view diff(Row& row) {
  const Value a = row.value(0), b = row.value(1);
  if ((a.kind() == Kind::Bag || a.isNull()) && (b.kind() == Kind::Bag || b.isNull())) {
    putDifference(a.members(), b.members(), row);
    putDifference(b.members(), a.members(), row);
  } else if (compareValues(a, b) != 0) {
    putTuple(row.out, {a});
    putTuple(row.out, {b});
  }
  return row.out.finish();
}

std::string_view bagToString(Row& row) {
  const std::string_view delimiter = row.size() > 1 ? row.text(1) : "_";
  bool first = true;
  for (const Value tuple : row.members(0)) {
    for (const Value field : tuple.members()) {
      if (!std::exchange(first, false)) row.out.append(delimiter);
      print(field.isNull() ? Value::text("null") : field, row.out);
    }
  }
  return bytesToText(row.out.finish(), row.arena);
}

RowFunction bagToTuple(const Call& call) {
  call.returns(call.type(0).member());
  return [](Row& row) {
    for (const Value tuple : row.members(0)) row.out.append(tuple.bytes());
    return row.out.finish();
  };
}

FunctionTable::Setup mapValues(bool distinct) {
  return [distinct](const Call& call) -> RowFunction {
    call.returns(bagOf({{{}, call.type(0).member()}}));
    return [distinct](Row& row) {
      ValueIndex seen(distinct ? row.members(0).count() / 2 : 0, row.arena);
      for (Members map = row.members(0); !map.empty();) {
        map.skip(1);
        if (const Value value = map.next(); !distinct || seen.add(value).isNew) putTuple(row.out, {value});
      }
      return row.out.finish();
    };
  };
}

std::string_view inverseMap(Row& row) {
  std::vector<std::pair<std::string_view, Value>> entries;
  for (Members map = row.members(0); !map.empty();) {
    const Value key = map.next(), value = map.next();
    if (!value.isNull()) entries.emplace_back(castValue(value, Kind::CharArray, row.zone(), row.arena).bytes(), key);
  }
  std::ranges::stable_sort(entries, {}, &std::pair<std::string_view, Value>::first);
  for (auto entry = entries.begin(); entry != entries.end();) {
    const auto value = entry->first;
    row.out.put(Kind::CharArray, value);
    const size_t start = row.out.open(Kind::Bag);
    for (; entry != entries.end() && entry->first == value; ++entry) putTuple(row.out, {entry->second});
    row.out.close(start);
  }
  return row.out.finish();
}

RowFunction pluckTuple(const Call& call) {
  if (call.options().empty()) failCall("it needs a prefix or a pattern", "DEFINE Pluck PluckTuple('a::');");
  if (call.spreads()) failCall("it needs a relation with a schema");
  const std::string& prefix = call.options()[0];
  Regex pattern(prefix);
  std::vector<size_t> chosen;
  std::vector<Field> fields;
  for (size_t i = 0; i < call.size(); ++i) {
    if ((call.name(i).starts_with(prefix) || pattern.matches(call.name(i))) != call.flag(1, true)) continue;
    chosen.push_back(i);
    fields.push_back({call.name(i), call.type(i)});
  }
  call.returns("plucked", Type::tuple(fields));
  return [chosen](Row& row) {
    for (const size_t i : chosen) row.out.put(row.value(i));
    return row.out.finish();
  };
}

// One tuple for each choice of dimensions to blank: any of them for a cube, those at the end for a roll-up.
FunctionTable::Setup dimensions(bool isCube) {
  return [isCube](const Call& call) -> RowFunction {
    if (!call.spreads()) call.returns("dimensions", bagOf(call.fields()));
    const auto marker = call.options().empty() ? Constant() : Constant(Value::text(call.options()[0]));
    return [isCube, marker](Row& row) {
      const auto& values = row.values();
      const size_t count = values.size();
      if (isCube && count > kMostCubeDimensions)
        failCall(fmt::format("it takes at most {} dimensions", kMostCubeDimensions));
      for (size_t choice = 0; choice < (isCube ? size_t{1} << count : count + 1); ++choice) {
        const size_t start = row.out.open(Kind::Tuple);
        for (size_t i = 0; i < count; ++i) {
          const bool blank = isCube ? (choice >> (count - 1 - i) & 1) != 0 : i + choice >= count;
          row.out.put(blank ? marker.value() : values[i].isNull() ? Value::text("unknown") : values[i]);
        }
        row.out.close(start);
      }
      return row.out.finish();
    };
  };
}

RowFunction assertion(const Call& call) {
  call.binding.repeatable = false;
  return [](Row& row) {
    if (row.isNull(0) || !row.get<bool>(0)) failAssertion(row.size() > 1 ? row.text(1) : "");
    return true;
  };
}

}  // namespace

void addCollections(FunctionTable& table) {
  table.add("TOTUPLE", "([fields: any?..]) -> tuple", "A tuple of the arguments.", toTuple);
  table.add("TOBAG", "([members: any?..]) -> bag", "A bag of the arguments, each in a tuple unless it is one.", toBag);
  table.add("TOMAP", "([keys_and_values: any?..]) -> map",
            "A map from keys and values in turn, or from a bag of pairs. A later key wins.", [](const Call& call) {
              return call.size() == 1 && call.type(0).kind() == Kind::Bag ? pairsToMap(call) : toMap(call);
            });
  table.add("TOP", "(count: int, position: int, rows: bag) -> bag",
            "The tuples with the greatest field at that position, best first; with `DEFINE`'s `'ASC'`, the least.",
            top);
  table.add("DIFF", "(a: any?, b: any?) -> bag",
            "The distinct tuples that only one of two bags has; or two other values, if they differ.", &diff);
  table.add("SUBTRACT", "(from: bag?, without: bag?) -> bag", "The distinct tuples that only the first bag has.",
            [](Row& row) {
              putDifference(row.members(0), row.members(1), row);
              return row.out.finish();
            });
  table.add("Distinct", "(rows: bag?) -> bag", "The distinct tuples.", [](const Call& call) {
    call.returns(call.type(0));
    return [](Row& row) {
      putDifference(row.members(0), Members({}), row);
      return row.out.finish();
    };
  });
  table.add("BagToString", "(rows: bag, [delimiter: chararray]) -> chararray",
            "Joins all fields, by default with `_`. A null is written `null`.", &bagToString);
  table.add("BagToTuple", "(rows: bag) -> tuple", "All fields of all tuples, in one tuple.", bagToTuple);
  table.add("KEYSET", "(entries: map) -> {(chararray)}", "The keys.", [](Row& row) {
    for (Members map = row.members(0); !map.empty(); map.skip(1)) putTuple(row.out, {map.next()});
    return row.out.finish();
  });
  table.add("VALUELIST", "(entries: map) -> bag", "The values.", mapValues(false));
  table.add("VALUESET", "(entries: map) -> bag", "The distinct values.", mapValues(true));
  table.add("INVERSEMAP", "(entries: map) -> map", "Maps the text of each value to a bag of its keys.", &inverseMap);
  table.add(
      "PluckTuple", "(fields: any?..) -> tuple",
      "The fields whose names have the prefix, or match the pattern, in `DEFINE`; with `'false'` after it, the others.",
      pluckTuple);
  table.add("CubeDimensions", "(dimensions: any?..) -> bag",
            "Every way to blank some of the arguments, with null or `DEFINE`'s marker.", dimensions(true));
  table.add("RollupDimensions", "(dimensions: any?..) -> bag", "Every way to blank the last arguments.",
            dimensions(false));
  table.add("Assert", "(condition: boolean?, [message: chararray?]) -> boolean",
            "Fails the job unless the condition is true.", assertion);
}

}  // namespace drover
