// DataFu's functions that rearrange bags by position.
#include "engine/functions/support/bags.h"

#include <fmt/format.h>

#include "engine/functions/families.h"
#include "engine/functions/support/period.h"
#include "engine/functions/support/random.h"
#include "engine/values/print.h"
#include "system/ascii.h"

namespace drover {
namespace {

FunctionTable::Setup keepingType(RowFunction function) {
  return [function = std::move(function)](const Call& call) {
    call.returns(call.name(0), call.type(0));
    return function;
  };
}

Type bagWithFields(const Call& call, const std::vector<Field>& more) {
  return Type::bag(withFields(call.type(0).member(), more));
}

RowFunction concatenate(const Call& call) {
  const Type& inner = call.type(0).member().fieldType(0);
  const bool isNested = call.size() == 1;
  if (isNested && inner.kind() != Kind::Bag && inner.kind() != Kind::Any)
    failCall("it takes several bags, or a bag of bags");
  call.returns(!isNested ? call.type(0) : inner.kind() == Kind::Bag ? inner : Kind::Bag);
  return [isNested](Row& row) {
    if (isNested) {
      for (const Value tuple : requireMembers(row.value(0), Kind::Bag))
        row.out.append(requireMembers(firstField(tuple), Kind::Bag).rest());
    } else {
      for (const Value bag : row.values()) row.out.append(requireMembers(bag, Kind::Bag).rest());
    }
    return row.out.finish();
  };
}

RowFunction split(const Call& call) {
  const bool numbered = call.flag(0, false);
  const Type chunk = Type::tuple({{"data", call.type(1)}});
  call.returns(Type::bag(numbered ? withFields(chunk, {{"index", Kind::Int}}) : chunk));
  return [numbered](Row& row) {
    if (row.integer(0) < 1) failCall("the size must be at least 1");
    Members rest = row.members(1);
    for (int32_t index = 0; !rest.empty(); ++index) {
      const char* start = rest.rest().data();
      rest.skip(row.integer(0));
      const Value data(Kind::Bag, {start, rest.rest().data()});
      numbered ? putTuple(row.out, {data, Value(index)}) : putTuple(row.out, {data});
    }
    return row.out.finish();
  };
}

FunctionTable::Setup enumerating(bool backwards) {
  return [backwards](const Call& call) -> RowFunction {
    call.returns(bagWithFields(call, {{"i", Kind::Long}}));
    return [backwards, first = static_cast<uint64_t>(call.whole(0, 0))](Row& row) {
      uint64_t next = backwards ? first + row.members(0).count() - 1 : first;
      for (const Value tuple : row.members(0))
        putTuple(row.out, tuple.bytes(), {Value(static_cast<int64_t>(backwards ? next-- : next++))});
      return row.out.finish();
    };
  };
}

// Each tuple with each of the `reach` that follow it.
RowFunction pairs(const Call& call, size_t reach) {
  call.returns(bagOf({{"elem1", call.type(0).member()}, {"elem2", call.type(0).member()}}));
  return [reach](Row& row) {
    for (Members rest = row.members(0); !rest.empty();) {
      const Value first = rest.next();
      Members later = rest;
      for (size_t i = 0; i < reach && !later.empty(); ++i) putTuple(row.out, {first, later.next()});
      if (row.out.size() > UINT32_MAX) failCall("the pairs take more than 4 GB");
    }
    return row.out.finish();
  };
}

RowFunction padEmptyBag(const Call& call) {
  call.returns(call.name(0), call.type(0));
  const std::string nulls(call.type(0).member().fields().size(), static_cast<char>(Kind::Null));
  return [nulls](Row& row) {
    if (!row.text(0).empty()) return row.text(0);
    row.out.put(Kind::Tuple, nulls);
    return row.out.finish();
  };
}

RowFunction tupleAt(const Call& call, bool takesIndex) {
  call.returns(call.type(0).member());
  return [takesIndex](Row& row) {
    const size_t otherwise = takesIndex ? 2 : 1;
    const Value tuple = row.members(0).at(takesIndex ? row.integer(1) : 0);
    return tuple.isNull() && otherwise < row.size() ? row.value(otherwise) : tuple;
  };
}

// Says for each tuple, by the time in its first field, whether a new session starts.
class Sessions {
 public:
  explicit Sessions(const Call& call) {
    if (call.options().empty()) failCall("its DEFINE must give the longest gap, such as '30m'");
    window_ = Period("PT" + call.options()[0]).millis;
  }

  bool starts(Value tuple, const Zone& zone) {
    const Value field = firstField(tuple);
    if (field.kind() != Kind::CharArray && field.kind() != Kind::Long && field.kind() != Kind::DateTime) {
      failCall(fmt::format("the first field of {} must be ISO 8601 text, milliseconds or a datetime", toText(tuple)));
    }
    const int64_t time = field.kind() == Kind::Long       ? field.asLong()
                         : field.kind() == Kind::DateTime ? DateTime::decode(field.bytes()).millis
                                                          : requireIsoDateTime(field.bytes(), zone).millis;
    const auto previous = std::exchange(previous_, time);
    if (previous > time) failCall(fmt::format("the bag is not sorted by time at {}", toText(tuple)), "ORDER it first");
    return !previous || std::cmp_greater(static_cast<uint64_t>(time) - *previous, window_);
  }

 private:
  int64_t window_;
  std::optional<int64_t> previous_;
};

RowFunction sessionize(const Call& call) {
  call.returns(bagWithFields(call, {{"session_id", Kind::CharArray}}));
  call.binding.repeatable = false;
  return [fresh = Sessions(call), random = Random()](Row& row) mutable {
    Sessions sessions = fresh;
    std::string id;
    for (const Value tuple : row.members(0)) {
      if (sessions.starts(tuple, row.zone())) id = random.uuid();
      putTuple(row.out, tuple.bytes(), {Value::text(id)});
    }
    return row.out.finish();
  };
}

RowFunction countSessions(const Call& call) {
  return [fresh = Sessions(call)](Row& row) {
    Sessions sessions = fresh;
    int64_t count = 0;
    for (const Value tuple : row.members(0)) count += sessions.starts(tuple, row.zone());
    return count;
  };
}

}  // namespace

void addDataFuBags(FunctionTable& table) {
  table.enterPackage("datafu.pig.bags");
  table.add("AppendToBag", "(rows: bag, row: tuple) -> bag", "With the tuple at its end.", keepingType([](Row& row) {
              row.out.append(row.text(0));
              row.out.put(row.value(1));
              return row.out.finish();
            }));
  table.add("PrependToBag", "(rows: bag, row: tuple) -> bag", "With the tuple at its start.", keepingType([](Row& row) {
              row.out.put(row.value(1));
              row.out.append(row.text(0));
              return row.out.finish();
            }));
  table.add("BagConcat", "(bags: bag?..) -> bag",
            "The tuples of several bags, or of a bag of bags. Null fails the job.", concatenate);
  table.add("BagSplit", "(size: int, rows: bag) -> bag",
            "Bags of at most that size; with `DEFINE`'s `'true'`, each with its index.", split);
  table.add("Enumerate", "(rows: bag) -> bag", "Appends each tuple's position, from 0 or the number in `DEFINE`.",
            enumerating(false));
  table.add("ReverseEnumerate", "(rows: bag) -> bag", "As `Enumerate`, counting from the end.", enumerating(true));
  table.add("UnorderedPairs", "(rows: bag?) -> bag", "Each tuple with each later one.",
            [](const Call& call) { return pairs(call, SIZE_MAX); });
  table.add("FirstTupleFromBag", "(rows: bag?, [otherwise: tuple?]) -> tuple", "The first tuple.",
            [](const Call& call) { return tupleAt(call, false); });
  table.add("TupleFromBag", "(rows: bag?, index: int, [otherwise: tuple?]) -> tuple",
            "The tuple at that index, from 0.", [](const Call& call) { return tupleAt(call, true); });
  table.add("EmptyBagToNull", "(rows: bag) -> bag", "Null for an empty bag.",
            keepingType([](Row& row) { return row.text(0).empty() ? Value() : row.value(0); }));
  table.add("NullToEmptyBag", "(rows: bag?) -> bag", "An empty bag for null.",
            keepingType([](Row& row) { return row.text(0); }));
  table.add("EmptyBagToNullFields", "(rows: bag) -> bag", "One tuple of nulls for an empty bag.", padEmptyBag);

  table.enterPackage("datafu.pig.sessions");
  table.add("Sessionize", "(events: bag) -> bag",
            "Appends a `session_id` to tuples sorted by the time in their first field. A gap longer than `DEFINE`'s, "
            "such as `'30m'`, starts a session.",
            sessionize);
  table.add("SessionCount", "(events: bag?) -> long", "How many such sessions there are.", countSessions);

  table.enterPackage("datafu.pig.stats");
  table.add("MarkovPairs", "(rows: bag) -> bag", "Each tuple with the next, or with as many as `DEFINE` says.",
            [](const Call& call) { return pairs(call, std::max<int64_t>(call.whole(0, 1), 0)); });
}

}  // namespace drover
