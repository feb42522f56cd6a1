// Pig's functions that reduce a bag to one value.
#include <fmt/format.h>

#include <cmath>

#include "engine/functions/families.h"
#include "engine/functions/support/bags.h"
#include "engine/functions/support/fold.h"
#include "engine/values/text.h"

namespace drover {
namespace {

FunctionTable::Setup folding(Aggregate aggregate) {
  return [aggregate](const Call& call) -> RowFunction {
    call.binding.aggregate = aggregate;
    return [empty = Fold(aggregate, call.type(0).member().fieldType(0).kind())](Row& row) {
      Fold fold = empty;
      fold.addFirstFields(row.members(0), row.arena);
      return fold.result(row.arena);
    };
  };
}

// The function for every type, and then one for each type alone, such as IntSum.
void addFold(FunctionTable& table, std::string_view name, std::string_view suffix, Aggregate aggregate,
             std::string_view summary) {
  static constexpr std::pair<Kind, std::string_view> kPrefixes[] = {{Kind::Int, "Int"},
                                                                    {Kind::Long, "Long"},
                                                                    {Kind::Float, "Float"},
                                                                    {Kind::Double, "Double"},
                                                                    {Kind::BigInteger, "BigInteger"},
                                                                    {Kind::BigDecimal, "BigDecimal"},
                                                                    {Kind::CharArray, "String"},
                                                                    {Kind::DateTime, "DateTime"}};
  const auto types = std::span(kPrefixes).first(aggregate == Aggregate::Min || aggregate == Aggregate::Max ? 8 : 6);
  const auto signature = [&](Kind kind) {
    return fmt::format("(values: {{{}}}) -> {}", Type(kind).describe(),
                       Type(Fold(aggregate, kind).resultKind()).describe());
  };
  table.add(name, signature(Kind::Bytes), summary, folding(aggregate));
  for (const auto& [kind, prefix] : types) table.overload(signature(kind), folding(aggregate));
  for (const auto& [kind, prefix] : types) {
    table.add(fmt::format("{}{}", prefix, suffix), signature(kind), fmt::format("`{}` for this type.", name),
              folding(aggregate));
  }
}

RowFunction countAll(const Call& call) {
  call.binding.aggregate = Aggregate::CountAll;
  return [](Row& row) -> int64_t { return row.members(0).count(); };
}

Value sizeOf(Value value) {
  if (value.isNull()) return {};
  size_t size = 1;
  if (value.kind() == Kind::CharArray) size = utf16Length(value.bytes());
  if (value.kind() == Kind::Bytes) size = value.bytes().size();
  if (isContainer(value.kind())) size = value.members().count() / (value.kind() == Kind::Map ? 2 : 1);
  return Value(static_cast<int64_t>(size));
}

RowFunction size(const Call& call) {
  if (call.type(0).kind() == Kind::Bag) return countAll(call);
  if (call.type(0).kind() == Kind::CharArray) return [](Row& row) -> int64_t { return utf16Length(row.text(0)); };
  return [](Row& row) { return sizeOf(row.value(0)); };
}

RowFunction isEmpty(const Call& call) {
  const Kind kind = call.type(0).kind();
  if (kind == Kind::Bag) call.binding.aggregate = Aggregate::IsEmpty;
  if (kind != Kind::Bag && kind != Kind::Map && !isByteArray(kind)) {
    failCall(fmt::format("it takes a bag or a map, not {}", call.type(0).describe()));
  }
  return [](Row& row) {
    const Value value = row.value(0);
    return requireMembers(value, value.kind() == Kind::Map ? Kind::Map : Kind::Bag).empty();
  };
}

double covariance(Members xs, Members ys) {
  double count = 0, meanX = 0, meanY = 0, products = 0;
  while (!xs.empty() || !ys.empty()) {
    if (xs.empty() || ys.empty()) failCall("the bags differ in size");
    const Value x = strictDouble(firstField(xs.next())), y = strictDouble(firstField(ys.next()));
    const double fromMeanX = requireNumber(x) - meanX;
    meanX += fromMeanX / ++count;
    meanY += (requireNumber(y) - meanY) / count;
    products += fromMeanX * (y.asDouble() - meanY);
  }
  return products / count;
}

double correlation(Members xs, Members ys) {
  return covariance(xs, ys) / (std::sqrt(covariance(xs, xs)) * std::sqrt(covariance(ys, ys)));
}

FunctionTable::Setup forEachPair(double (*measure)(Members, Members)) {
  return [measure](const Call& call) -> RowFunction {
    std::vector<std::string> names;
    for (size_t i = 0; i < call.size(); ++i) names.push_back(call.option(i, fmt::format("var{}", i)));
    return [measure, names](Row& row) {
      for (size_t i = 0; i < row.size(); ++i) {
        for (size_t j = i + 1; j < row.size(); ++j) {
          putTuple(row.out,
                   {Value::text(names[i]), Value::text(names[j]), Value(measure(row.members(i), row.members(j)))});
        }
      }
      return row.out.finish();
    };
  };
}

}  // namespace

void addAggregates(FunctionTable& table) {
  table.add("COUNT", "(rows: bag) -> long", "Counts the tuples whose first field is not null.", [](const Call& call) {
    call.binding.aggregate = Aggregate::Count;
    return [](Row& row) {
      int64_t count = 0;
      for (const Value tuple : row.members(0)) count += !firstField(tuple).isNull();
      return count;
    };
  });
  table.add("COUNT_STAR", "(rows: bag) -> long", "Counts all tuples.", countAll);
  table.alias("BagSize", "COUNT_STAR");
  addFold(table, "SUM", "Sum", Aggregate::Sum,
          "Adds the values that are not null. Longs wrap. An untyped word fails the job.");
  addFold(table, "AVG", "Avg", Aggregate::Average, "The mean of the values that are not null.");
  addFold(table, "MIN", "Min", Aggregate::Min, "The least value that is not null. NaN wins.");
  addFold(table, "MAX", "Max", Aggregate::Max, "The greatest value that is not null. NaN wins.");
  table.add("SIZE", "(value: any) -> long",
            "UTF-16 units of a chararray, bytes of a bytearray, members of a container; otherwise 1.", size);
  table.overload("(values: any?..) -> long", [](const Call& call) {
    if (!call.spreads()) failCall("it takes one value", "ARITY counts its arguments");
    return [](Row& row) { return row.values().empty() ? Value() : sizeOf(row.values()[0]); };
  });
  for (const auto* name : {"StringSize", "TupleSize", "MapSize"}) table.alias(name, "SIZE");
  table.add("ConstantSize", "(value: any) -> long", "1.", [](Row&) { return int64_t{1}; });
  table.add("ARITY", "(values: any?..) -> int", "How many arguments there are.",
            [](Row& row) -> int32_t { return row.values().size(); });
  table.add("IsEmpty", "(container: any?) -> boolean", "Whether a bag or map has no members. Null fails the job.",
            isEmpty);
  table.add("COV", "(first: bag, others: bag..) -> bag",
            "(name, name, population covariance) for each pair of columns. `DEFINE` may name them.",
            forEachPair(covariance));
  table.add("COR", "(first: bag, others: bag..) -> bag",
            "(name, name, Pearson's correlation) for each pair of columns. `DEFINE` may name them.",
            forEachPair(correlation));

  table.enterPackage(std::string(kInternalPackage));
  table.add("StrictDouble", "(value: bytearray) -> double", "Reads a number as `SUM` does: a word fails the job.",
            [](Row& row) { return strictDouble(row.value(0)); });
  table.enterPackage(std::string(kBuiltInPackage));
}

}  // namespace drover
