// DataFu's functions that count, group, join and compare the tuples of bags by value.
#include <fmt/format.h>

#include <algorithm>

#include "engine/functions/families.h"
#include "engine/functions/support/bags.h"
#include "engine/values/compare.h"
#include "engine/values/print.h"
#include "engine/values/text.h"

namespace drover {
namespace {

size_t positionOf(const Type& tuple, std::string_view name) {
  const auto& fields = tuple.fields();
  auto found = std::ranges::find(fields, name, &Field::name);
  if (found == fields.end()) {
    found = std::ranges::find_if(fields,
                                 [&](const Field& field) { return field.name.ends_with(fmt::format("::{}", name)); });
  }
  if (found == fields.end()) failCall(fmt::format("no field {} in {}", quoteExcerpt(name), tuple.describe()));
  return found - fields.begin();
}

// The one field at those positions, or a tuple of several. It uses `scratch` only then.
Value keyOf(Value tuple, const std::vector<size_t>& positions, ValueWriter& scratch) {
  if (positions.size() == 1) return tuple.members().at(positions[0]);
  for (const size_t position : positions) scratch.put(tuple.members().at(position));
  return {Kind::Tuple, scratch.finish()};
}

RowFunction countEach(const Call& call) {
  const bool flattens = equalsIgnoringCase(call.option(0, ""), "flatten");
  const Type& tuple = call.type(0).member();
  call.returns(
      Type::bag(withFields(flattens ? tuple : Type::tuple({{"tuple_schema", tuple}}), {{"count", Kind::Int}})));
  return [flattens, counts = std::vector<std::pair<Value, int32_t>>()](Row& row) mutable {
    ValueIndex index(row.members(0).count(), row.arena);
    counts.clear();
    for (const Value member : row.members(0)) {
      const auto [number, isNew] = index.add(member);
      if (isNew) counts.emplace_back(member, 0);
      ++counts[number].second;
    }
    for (const auto& [member, count] : counts) {
      flattens ? putTuple(row.out, member.bytes(), {Value(count)}) : putTuple(row.out, {member, Value(count)});
    }
    return row.out.finish();
  };
}

RowFunction distinctBy(const Call& call) {
  std::vector<size_t> positions;
  for (size_t i = 0; i < call.options().size(); ++i) positions.push_back(call.whole(i));
  if (positions.empty()) failCall("its DEFINE must give the positions of fields");
  call.returns(Type::bag(call.type(0).member()));
  return [positions](Row& row) {
    ValueIndex seen(row.members(0).count(), row.arena);
    ValueWriter scratch(row.arena);
    for (const Value tuple : row.members(0)) {
      if (seen.add(keyOf(tuple, positions, scratch)).isNew) row.out.put(tuple);
    }
    return row.out.finish();
  };
}

size_t countDistinct(Row& row) {
  ValueIndex seen(row.members(0).count(), row.arena);
  for (const Value tuple : row.members(0)) seen.add(tuple);
  return seen.size();
}

// For each distinct key, in the order of first sight, the tuples that each bag has with it.
struct Group {
  Value key;
  std::vector<std::vector<Value>> tuples;
};

std::vector<Group> groupBags(Row& row, const std::vector<size_t>& bags, const std::vector<std::vector<size_t>>& keys) {
  size_t total = 0;
  for (const size_t bag : bags) total += row.members(bag).count();
  ValueIndex index(total, row.arena);
  ValueWriter scratch(row.arena);
  std::vector<Group> groups;
  for (size_t i = 0; i < bags.size(); ++i) {
    for (const Value tuple : row.members(bags[i])) {
      const Value key = keyOf(tuple, keys[i], scratch);
      const auto [number, isNew] = index.add(key);
      if (isNew) groups.push_back({key, std::vector<std::vector<Value>>(bags.size())});
      groups[number].tuples[i].push_back(tuple);
    }
  }
  return groups;
}

RowFunction group(const Call& call) {
  const Type& key = call.type(1).member();
  std::vector<size_t> positions;
  for (const Field& field : key.fields()) positions.push_back(positionOf(call.type(0).member(), field.name));
  if (positions.empty()) failCall("the second argument must be named fields of the first, as in BagGroup(b, b.key)");
  call.returns(bagOf({{"group", positions.size() == 1 ? key.fieldType(0) : key}, {call.name(0), call.type(0)}}));
  return [keys = std::vector<std::vector<size_t>>{positions}](Row& row) {
    for (const Group& group : groupBags(row, {0}, keys)) {
      const size_t tuple = row.out.open(Kind::Tuple);
      row.out.put(group.key);
      const size_t bag = row.out.open(Kind::Bag);
      for (const Value member : group.tuples[0]) row.out.put(member);
      row.out.close(bag);
      row.out.close(tuple);
    }
    return row.out.finish();
  };
}

// Every way to take a tuple from each bag.
void putProduct(const std::vector<std::vector<Value>>& bags, ValueWriter& out) {
  std::vector<size_t> chosen(bags.size());
  for (bool more = true; more;) {
    const size_t start = out.open(Kind::Tuple);
    for (size_t i = 0; i < bags.size(); ++i) out.append(bags[i][chosen[i]].bytes());
    out.close(start);
    more = false;
    for (size_t i = bags.size(); i > 0 && !more; --i) {
      chosen[i - 1] = (chosen[i - 1] + 1) % bags[i - 1].size();
      more = chosen[i - 1] != 0;
    }
  }
}

RowFunction join(const Call& call, const std::string& kind) {
  if (kind != "inner" && kind != "left" && kind != "full") failCall("its DEFINE takes 'left' or 'full'");
  std::vector<size_t> bags;
  std::vector<std::vector<size_t>> keys;
  std::vector<std::string> padding;
  std::vector<Field> fields;
  for (size_t i = 0; i < call.size(); i += 2) {
    const auto key = call.constant(i + 1);
    if (call.type(i).kind() != Kind::Bag || !key) failCall("it takes pairs of a bag and the name of its key");
    const Type& tuple = call.type(i).member();
    bags.push_back(i);
    keys.push_back({positionOf(tuple, *key)});
    padding.emplace_back(tuple.fields().size(), static_cast<char>(Kind::Null));
    for (const auto& [name, type] : tuple.fields()) fields.push_back({fmt::format("{}::{}", call.name(i), name), type});
  }
  call.returns(bagOf(fields));
  const size_t required = kind == "inner" ? bags.size() : kind == "left" ? 1 : 0;
  return [bags, keys, padding, required](Row& row) {
    for (auto& [key, tuples] : groupBags(row, bags, keys)) {
      if (std::any_of(tuples.begin(), tuples.begin() + required, [](const auto& bag) { return bag.empty(); })) continue;
      for (size_t i = 0; i < tuples.size(); ++i) {
        if (tuples[i].empty()) tuples[i].emplace_back(Kind::Tuple, padding[i]);
      }
      putProduct(tuples, row.out);
    }
    return row.out.finish();
  };
}

ValueIndex indexForAllBags(Row& row) {
  size_t total = 0;
  for (size_t i = 0; i < row.size(); ++i) total += row.members(i).count();
  return {total, row.arena};
}

RowFunction setUnion(const Call& call) {
  call.returns(call.type(0));
  return [](Row& row) {
    ValueIndex seen = indexForAllBags(row);
    for (size_t i = 0; i < row.size(); ++i) putUnseen(row.members(i), seen, row.out);
    return row.out.finish();
  };
}

RowFunction setDifference(const Call& call) {
  call.returns(call.type(0));
  return [](Row& row) {
    ValueIndex seen = indexForAllBags(row);
    for (size_t i = 1; i < row.size(); ++i) {
      for (const Value tuple : row.members(i)) seen.add(tuple);
    }
    putUnseen(row.members(0), seen, row.out);
    return row.out.finish();
  };
}

std::vector<Value> sortedSet(Members bag) {
  std::vector<Value> set;
  for (const Value tuple : bag) {
    const auto order = set.empty() ? std::strong_ordering::less : compareValues(set.back(), tuple);
    if (order > 0) failCall(fmt::format("a bag is not sorted at {}", quoteExcerpt(toText(tuple))), "ORDER it first");
    if (order < 0) set.push_back(tuple);
  }
  return set;
}

RowFunction setIntersection(const Call& call) {
  call.returns(call.type(0));
  return [](Row& row) {
    std::vector<Value> common = sortedSet(row.members(0));
    for (size_t i = 1; i < row.size(); ++i) {
      std::ranges::set_intersection(std::exchange(common, {}), sortedSet(row.members(i)), std::back_inserter(common),
                                    [](Value a, Value b) { return compareValues(a, b) < 0; });
    }
    for (const Value tuple : common) row.out.put(tuple);
    return row.out.finish();
  };
}

}  // namespace

void addDataFuKeyedBags(FunctionTable& table) {
  table.enterPackage("datafu.pig.bags");
  table.add("CountEach", "(rows: bag) -> bag",
            "Each distinct tuple and its count; with `DEFINE`'s `'flatten'`, its fields and the count.", countEach);
  table.add("CountDistinctUpTo", "(rows: bag) -> int",
            "How many distinct tuples there are, up to the number in `DEFINE`.", [](const Call& call) {
              return
                  [most = call.whole(0)](Row& row) -> int32_t { return std::min<int64_t>(countDistinct(row), most); };
            });
  table.add("DistinctBy", "(rows: bag) -> bag",
            "The first tuple for each value of the fields whose positions are in `DEFINE`.", distinctBy);
  table.add("BagGroup", "(rows: bag, keys: bag) -> bag", "Groups a bag by some of its fields: `BagGroup(b, b.key)`.",
            group);
  table.add("BagLeftOuterJoin", "(bags_and_keys: any..) -> bag",
            "Joins bags by named fields: `BagLeftOuterJoin(a, 'k', b, 'k')`.",
            [](const Call& call) { return join(call, "left"); });
  table.add("BagJoin", "(bags_and_keys: any..) -> bag",
            "Likewise an inner join, or as `DEFINE` says: `'left'` or `'full'`.",
            [](const Call& call) { return join(call, lowerCase(call.option(0, "inner"))); });

  table.enterPackage("datafu.pig.sets");
  table.add("SetUnion", "(bags: bag?..) -> bag", "The distinct tuples of all bags.", setUnion);
  table.add("SetIntersect", "(bags: bag?..) -> bag",
            "The distinct tuples that all bags have. An unsorted bag fails the job.", setIntersection);
  table.add("SetDifference", "(from: bag?, without: bag?..) -> bag", "The distinct tuples that only the first bag has.",
            setDifference);

  table.enterPackage("datafu.pig.stats");
  table.add("HyperLogLogPlusPlus", "(rows: bag) -> long", "How many distinct tuples there are, exactly.",
            [](Row& row) -> int64_t { return countDistinct(row); });
}

}  // namespace drover
