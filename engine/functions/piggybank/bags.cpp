// Piggybank's functions on bags.
#include "engine/functions/support/bags.h"

#include "engine/functions/families.h"
#include "engine/functions/piggybank/over.h"
#include "engine/values/compare.h"
#include "system/ascii.h"

namespace drover {
namespace {

RowFunction stitch(const Call& call) {
  Type tuple = Type::tuple({});
  for (const Type& bag : call.binding.parameters)
    tuple = bag.member().isOpen() ? Type(Kind::Tuple) : withFields(tuple, bag.member().fields());
  call.returns("stitched", Type::bag(tuple));
  return [bags = std::vector<Members>()](Row& row) mutable {
    bags.clear();
    for (size_t i = 0; i < row.size(); ++i) bags.push_back(row.members(i));
    while (!bags[0].empty()) {
      const size_t start = row.out.open(Kind::Tuple);
      for (Members& bag : bags) row.out.append(bag.next().bytes());
      row.out.close(start);
    }
    return row.out.finish();
  };
}

// The first tuple with the greatest, or the least, field at that position.
RowFunction extremeTuple(const Call& call, size_t position, bool least) {
  call.returns(call.type(0).member());
  return [position, least](Row& row) {
    Value best, bestKey;
    for (const Value tuple : row.members(0)) {
      const Value key = tuple.members().at(position);
      if (!best.isNull() && (least ? compareValues(bestKey, key) : compareValues(key, bestKey)) <= 0) continue;
      best = tuple;
      bestKey = key;
    }
    return best;
  };
}

RowFunction maxByFirstField(const Call& call) {
  const Kind kind = call.type(0).member().fieldType(0).kind();
  if (kind != Kind::Long && kind != Kind::Any)
    failCall("the first field must be a long", "ExtremalTupleByNthField takes any type");
  return extremeTuple(call, 0, false);
}

RowFunction extremeByField(const Call& call) {
  if (call.whole(0, 1) < 1) failCall("it counts fields from 1");
  const std::string order = lowerCase(trimmed(call.option(1, "max")));
  const bool least =
      order.starts_with('-') || order.starts_with("min") || order.starts_with("small") || order.starts_with("least");
  return extremeTuple(call, call.whole(0, 1) - 1, least);
}

}  // namespace

void addPiggybankBags(FunctionTable& table) {
  table.enterPackage(piggybankPackage(""));
  table.add("Over", "(rows: bag, function: chararray, [preceding: int], [following: int], [arguments: any?..]) -> bag",
            "A window function's result for each tuple: `count`; `sum(T)`, `avg(T)`, `min(T)`, `max(T)`; `row_number`, "
            "`rank`, "
            "`dense_rank`, `percent_rank`, `cume_dist`, `ntile`; `lead`, `lag`, `first_value`, `last_value`. "
            "A bound of -1 is none. `DEFINE` takes the result's `'name:type'`.",
            bindOver);
  table.add("Stitch", "(bags: bag..) -> bag",
            "Joins the tuples of bags by position, for as long as the first has some.", stitch);
  table.add("MaxTupleBy1stField", "(rows: bag) -> tuple", "The tuple whose first field, a long, is greatest.",
            maxByFirstField);
  table.add("ExtremalTupleByNthField", "(rows: bag) -> tuple",
            "The tuple with the greatest field. `DEFINE` takes its position, from 1, and `'max'` or `'min'`.",
            extremeByField);

  table.enterPackage(piggybankPackage(".util"));
  table.alias("Top", "TOP");
  table.alias("ToBag", "TOBAG");
  table.alias("ToTuple", "TOTUPLE");
}

}  // namespace drover
