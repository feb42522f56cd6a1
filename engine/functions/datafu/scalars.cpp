// DataFu's functions on single values.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/functions/families.h"
#include "engine/functions/support/bags.h"
#include "engine/functions/support/cached.h"
#include "engine/functions/support/digest.h"
#include "engine/values/compare.h"

namespace drover {
namespace {

// DataFu prints a digest as a number, so hexadecimal loses its leading zeros.
RowFunction hashing(const std::string& algorithm, bool inBase64) {
  Cached<MessageDigest> digests;
  digests(algorithm);
  return [algorithm, inBase64, digests](Row& row) mutable {
    if (row.isNull(0)) failCall("it does not take null", "filter the nulls out first");
    const auto digest = digests(algorithm)(row.text(0), row.arena);
    if (inBase64) return toBase64(digest, row.arena);
    const auto hex = toHex(digest, row.arena);
    return hex.substr(std::min(hex.find_first_not_of('0'), hex.size() - 1));
  };
}

RowFunction md5(const Call& call) {
  const std::string form = call.option(0, "hex");
  if (form != "hex" && form != "base64") failCall("its DEFINE takes 'hex' or 'base64'");
  return hashing("MD5", form == "base64");
}

RowFunction coalesce(const Call& call) {
  const bool widens = call.option(0, "") == "lazy";
  std::optional<Type> common;
  for (const Argument& argument : call.site.arguments) {
    const Type& type = argument.type;
    if (argument.constant && argument.constant->value().isNull() && type.kind() == Kind::Any) continue;
    if (!common || (widens && isByteArray(common->kind()))) {
      common = type;
    } else if (widens && isNumber(common->kind()) && isNumber(type.kind())) {
      common = std::max(common->kind(), type.kind());
    } else if (isByteArray(common->kind()) && isByteArray(type.kind())) {
      common = commonType({*common, type});
    } else if (common->kind() != type.kind() && !(widens && isByteArray(type.kind()))) {
      failCall(fmt::format("its arguments mix {} and {}", common->describe(), type.describe()),
               "cast them, or DEFINE it with 'lazy' to widen numbers");
    }
  }
  call.returns(call.spreads() ? Type() : common.value_or(Type()));
  return [](Row& row) {
    const auto& values = row.values();
    const auto found = std::ranges::find_if_not(values, &Value::isNull);
    return found == values.end() ? Value() : *found;
  };
}

bool isAmong(Row& row) {
  const auto& values = row.values();
  return !row.isNull(0) && std::any_of(values.begin() + 1, values.end(),
                                       [&](Value value) { return compareValues(value, values[0]) == 0; });
}

RowFunction assertion(const Call& call) {
  call.binding.repeatable = false;
  return [](Row& row) {
    if (row.isNull(0) || row.integer(0) == 0) failAssertion(row.size() > 1 ? row.text(1) : "");
    return true;
  };
}

RowFunction transpose(const Call& call) {
  if (call.spreads()) failCall("it needs a relation with a schema");
  call.returns(bagOf({{"key", Kind::CharArray}, {"value", commonType(call.binding.parameters)}}));
  return [fields = call.fields()](Row& row) {
    for (size_t i = 0; i < row.size(); ++i) putTuple(row.out, {Value::text(fields[i].name), row.value(i)});
    return row.out.finish();
  };
}

double haversineMiles(Row& row) {
  constexpr double kEarthRadius = 3958.75;
  const auto radians = [](double degrees) { return degrees / 180 * std::numbers::pi; };
  const auto haversine = [&](double degrees) { return std::pow(std::sin(radians(degrees) / 2), 2); };
  const double a = haversine(row.real(2) - row.real(0)) + std::cos(radians(row.real(0))) *
                                                              std::cos(radians(row.real(2))) *
                                                              haversine(row.real(3) - row.real(1));
  return kEarthRadius * (2 * std::atan2(std::sqrt(a), std::sqrt(std::max(1 - a, 0.0))));
}

}  // namespace

void addDataFuScalars(FunctionTable& table) {
  table.enterPackage("datafu.pig.hash");
  table.add("MD5", "(text: chararray?) -> chararray",
            "In hexadecimal without leading zeros, or as `DEFINE`'s `'base64'`. Null fails the job.", md5);
  table.add("SHA", "(text: chararray?) -> chararray",
            "SHA-256 in hexadecimal without leading zeros. `DEFINE` takes `'1'`, `'384'` or `'512'`.",
            [](const Call& call) { return hashing("SHA-" + call.option(0, "256"), false); });

  table.enterPackage("datafu.pig.geo");
  table.add("HaversineDistInMiles",
            "(latitude1: double, longitude1: double, latitude2: double, longitude2: double) -> dist: double",
            "The distance along the Earth.", &haversineMiles);

  table.enterPackage("datafu.pig.util");
  table.add("Coalesce", "(values: any?..) -> any",
            "The first that is not null. They must have one type, unless `DEFINE` says `'lazy'`.", coalesce);
  table.add("InUDF", "(value: any?, others: any?..) -> boolean", "Whether it equals one of the others, in type too.",
            &isAmong);
  table.alias("In", "InUDF");
  table.add("BoolToInt", "(flag: boolean?) -> int", "1 for true, else 0.",
            [](Row& row) -> int32_t { return !row.isNull(0) && row.get<bool>(0); });
  table.add("IntToBool", "(number: int?) -> boolean", "False for 0 and null.",
            [](Row& row) { return !row.isNull(0) && row.integer(0) != 0; });
  table.add("AssertUDF", "(condition: int?, [message: chararray?]) -> boolean", "Fails the job for 0.", assertion);
  table.alias("Assert", "AssertUDF");
  table.add("TransposeTupleToBag", "(fields: any?..) -> bag",
            "A (key, value) tuple with the name and value of each field.", transpose);
}

}  // namespace drover
