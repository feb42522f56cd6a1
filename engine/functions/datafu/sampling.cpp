// DataFu's random numbers and samples.
#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/functions/families.h"
#include "engine/functions/support/bags.h"
#include "engine/functions/support/cached.h"
#include "engine/functions/support/digest.h"
#include "engine/functions/support/random.h"
#include "engine/values/number_text.h"

namespace drover {
namespace {

struct Draw {
  double count;
  std::optional<size_t> weightField;
};

// Samples without replacement: each tuple waits an exponential time at the rate of its weight, and the first ones win.
RowFunction sampling(const Call& call, std::function<Draw(Row&)> plan) {
  call.returns(call.type(0));
  call.binding.repeatable = false;
  return
      [plan = std::move(plan), random = Random(), waiting = std::vector<std::pair<double, Value>>()](Row& row) mutable {
        const auto [count, weightField] = plan(row);
        waiting.clear();
        for (const Value tuple : row.members(0)) {
          const double weight = weightField ? requireNumber(tuple.members().at(*weightField)) : 1;
          if (!(weight >= 0)) failCall("a weight is negative or NaN");
          waiting.emplace_back(-std::log1p(-random.fraction()) / std::max(weight, 1e-300), tuple);
        }
        const auto end = waiting.begin() + std::clamp<int64_t>(truncateTo<int64_t>(count), 0, std::ssize(waiting));
        std::ranges::partial_sort(waiting, end, {}, &std::pair<double, Value>::first);
        for (auto winner = waiting.begin(); winner != end; ++winner) row.out.put(winner->second);
        return row.out.finish();
      };
}

RowFunction simpleRandomSample(const Call& call) {
  return sampling(call, [defined = call.size() > 1 ? 0 : call.number(0)](Row& row) {
    const double share = row.size() > 1 ? row.real(1) : defined;
    if (!(share >= 0 && share <= 1)) failCall("the share must be between 0 and 1");
    return Draw{std::ceil(share * row.members(0).count())};
  });
}

// Java's hashCode, which decides the keys that SampleByKey keeps.
uint32_t javaHash(Value value) {
  uint32_t hash = 0;
  switch (value.kind()) {
    case Kind::Boolean: return value.asBoolean() ? 1231 : 1237;
    case Kind::CharArray:
      for (auto text = value.bytes(); !text.empty();) {
        const char32_t code = takeCodePoint(text);
        if (code > 0xFFFF) hash = hash * 31 + 0xD7C0 + (code >> 10);
        hash = hash * 31 + (code > 0xFFFF ? 0xDC00 + (code & 0x3FF) : code);
      }
      return hash;
    case Kind::Tuple:
      hash = 17;
      for (const Value field : value.members()) hash = field.isNull() ? hash : hash * 31 + javaHash(field);
      return hash;
    default:
      if (!isHeldAsBytes(value.kind())) return value.bits() ^ value.bits() >> 32;
      hash = 1;
      for (const char byte : value.bytes()) hash = hash * 31 + static_cast<int8_t>(byte);
      return hash;
  }
}

RowFunction sampleByKey(const Call& call) {
  return [share = call.number(0), seed = javaHash(Value::text(call.option(1, ""))),
          digests = Cached<MessageDigest>()](Row& row) mutable {
    uint32_t hash = 0;
    for (const Value key : row.values()) hash = hash * 31 + javaHash(key);
    const uint64_t message = std::byteswap(uint64_t{seed} << 32 | hash);
    const auto digest = digests("SHA-1")({reinterpret_cast<const char*>(&message), sizeof message}, row.arena);
    return (static_cast<double>(std::byteswap(loadUnaligned<int32_t>(digest.data()))) / INT32_MAX + 1) / 2 <= share;
  };
}

}  // namespace

void addDataFuSampling(FunctionTable& table) {
  table.enterPackage("datafu.pig.sampling");
  table.add("SimpleRandomSample", "(rows: bag, [share: double], [least_size: long]) -> bag",
            "That share of the tuples, rounded up. The share may be in `DEFINE` instead.", simpleRandomSample);
  table.add("ReservoirSample", "(rows: bag) -> bag", "As many random tuples as `DEFINE` says.",
            [](const Call& call) { return sampling(call, [draw = Draw{call.number(0)}](Row&) { return draw; }); });
  table.add("WeightedReservoirSample", "(rows: bag) -> bag",
            "Likewise, weighted by the field whose position follows in `DEFINE`.", [](const Call& call) {
              return sampling(call, [draw = Draw{call.number(0), call.whole(1)}](Row&) { return draw; });
            });
  table.add("WeightedSample", "(rows: bag, weight_position: int, [count: long]) -> bag",
            "Draws tuples by weight, without replacement.", [](const Call& call) {
              return sampling(call, [](Row& row) {
                return Draw{static_cast<double>(row.size() > 2 ? row.get<int64_t>(2) : INT64_MAX), row.integer(1)};
              });
            });
  table.add("SampleByKey", "(keys: any?..) -> boolean",
            "True for a share of all keys, the same each time. `DEFINE` takes the share and a salt.", sampleByKey);

  table.enterPackage("datafu.pig.random");
  table.add("RandInt", "(least: int, most: int) -> int", "A random int between them, inclusive.", [](const Call& call) {
    call.binding.repeatable = false;
    return [random = Random()](Row& row) mutable -> int32_t {
      if (row.integer(0) > row.integer(1)) failCall("the first argument exceeds the second");
      return row.integer(0) + random.below(int64_t{row.integer(1)} - row.integer(0) + 1);
    };
  });
  table.add("RandomUUID", "() -> chararray", "A random UUID.", [](const Call& call) {
    call.binding.repeatable = false;
    return [random = Random()](Row&) mutable { return random.uuid(); };
  });
}

}  // namespace drover
