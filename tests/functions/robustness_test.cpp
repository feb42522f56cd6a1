// Every function, on arguments of every type: it may refuse or fail with an Error, but what it gives is well formed.
#include <gtest/gtest.h>

#include <random>

#include "engine/functions/signature.h"
#include "engine/functions/table.h"
#include "engine/values/cast.h"
#include "engine/values/cast_column.h"
#include "engine/values/print.h"
#include "engine/values/schema_text.h"

namespace drover {
namespace {

struct Pool {
  Type type;
  std::vector<Value> values = {Value()};
};

std::vector<Pool> makePools(Arena& arena) {
  const std::pair<std::string_view, std::vector<std::string_view>> samples[] = {
      {"int", {"0", "1", "2", "-1", "2147483647", "-2147483648"}},
      {"long", {"3", "9223372036854775807", "-9223372036854775808"}},
      {"float", {"0.5", "NaN"}},
      {"double", {"0.5", "-0.0", "NaN", "-Infinity", "1e300"}},
      {"boolean", {"true", "false"}},
      {"biginteger", {"-123456789012345678901234567890"}},
      {"bigdecimal", {"1.50", "1E+999999999"}},
      {"datetime", {"2021-03-07T14:05+05:30", "292000000", "-292000000"}},
      {"chararray",
       {"", "a", "é😀", "(a)", "%s %5d", "%", "yyyy", "2021", "P1M", "UTC", "$1", "<a>b</a>", "sum(int)", "rank", "lag",
        "k"}},
      {"(k: int, v: chararray)", {"(1,a)", "(,)"}},
      {"{(k: int)}", {"{}", "{(1),(),(2)}", "{(2),(1)}"}},
      {"{(k: long, v: chararray)}", {"{(1,a),(1,a),(2,)}"}},
      {"{(k: double)}", {"{(NaN),(1)}"}},
      {"{(k: float)}", {"{(1)}"}},
      {"{(k: chararray)}", {"{(a),()}"}},
      {"{(k: datetime)}", {"{(2021)}"}},
      {"{(k: biginteger)}", {"{(1),(2)}"}},
      {"{(k: bigdecimal)}", {"{(1.5),(-1.5)}"}},
      {"{(k: int, b: {(int, double)})}", {"{(1,{(2,1)})}"}},
      {"{(b: {(int)})}", {"{({(1)})}"}},
      {"bag", {"{(1,x),(\xFF)}"}},
      {"map[int]", {"[]", "[a#1,b#,(#1]"}}};
  std::vector<Pool> pools;
  Pool any,
      bytes{Kind::Bytes, {Value(), Value(Kind::Bytes, "7"), Value(Kind::Bytes, "\xFF"), Value(Kind::Bytes, "{(1)}")}};
  for (const auto& [type, texts] : samples) {
    Pool& pool = pools.emplace_back(parseSchema(type).fields()[0].type);
    for (const auto text : texts) pool.values.push_back(castValue({Kind::Bytes, text}, pool.type, {}, arena));
    any.values.append_range(pool.values);
  }
  for (Pool& pool : pools) {  // a container may hold other things than its type says
    for (const Value value : any.values) {
      if (isContainer(value.kind()) && value.kind() == pool.type.kind()) pool.values.push_back(value);
    }
  }
  pools.push_back(any);
  pools.push_back(bytes);
  return pools;
}

bool isWellFormed(Value value) {
  Arena arena;
  if (value.kind() == Kind::CharArray) return bytesToText(value.bytes(), arena) == value.bytes();
  if (value.kind() == Kind::DateTime) return value.bytes().size() >= 8;
  if (!isContainer(value.kind())) return value.kind() < Kind::Any;
  size_t index = 0;
  for (const Value member : value.members()) {
    if (!isWellFormed(member) || (value.kind() == Kind::Bag && member.kind() != Kind::Tuple)) return false;
    if (value.kind() == Kind::Map && index++ % 2 == 0 && member.kind() != Kind::CharArray) return false;
  }
  return index % 2 == 0;
}

TEST(Functions, TakeAnyArguments) {
  Arena kept;
  const auto pools = makePools(kept);
  const std::vector<std::string> options[] = {{}, {"2", "0"}, {"0.5"}, {"1m"}, {"jenkins", "10", "0.1"}};
  const Settings settings{.directory = "/nonexistent"};
  Context context(settings, {});
  std::mt19937 random(6);
  for (const auto& entry : functionTable().entries()) {
    if (entry.overloads.empty()) continue;
    const Function& function = *findFunction(entry.package + '.' + entry.name, settings);
    size_t bound = 0;
    for (int attempt = 0; attempt < 20000 && bound < 8; ++attempt) {
      CallSite site{options[random() % std::size(options)], {}, settings};
      std::vector<const Pool*> chosen(random() % 6);
      for (auto& pool : chosen) {
        pool = &pools[random() % 3 == 0 ? pools.size() - 2 : random() % pools.size()];
        const Value sample = pool->values[random() % pool->values.size()];
        const bool isName = pool->type.kind() == Kind::CharArray && random() % 2 == 0;
        site.arguments.push_back(
            {"k", pool->type,
             isName ? std::optional(Constant(random() % 2 == 0 ? Value::text("k") : sample)) : std::nullopt});
      }
      if (std::ranges::none_of(entry.overloads,
                               [&](const auto& o) { return fitSignature(o.signature, site.arguments).has_value(); }))
        continue;
      std::shared_ptr<const Binding> binding;
      try {
        binding = bindFunction(function, site);
      } catch (const Error& error) {
        EXPECT_EQ(error.fault(), Fault::Definition) << entry.name;
        continue;
      }
      ++bound;
      const Kernel kernel = binding->kernel(context);
      for (int call = 0; call < 25; ++call) {
        Arena arena;
        try {
          std::vector<Column> columns;
          for (size_t i = 0; i < chosen.size(); ++i) {
            const auto& constant = site.arguments[i].constant;
            const Value value = constant ? constant->value() : chosen[i]->values[random() % chosen[i]->values.size()];
            columns.push_back(Column::repeat(chosen[i]->type.kind(), value, 2, arena));
            if (binding->parameters[i] != chosen[i]->type)
              columns[i] = castColumn(columns[i], 2, binding->parameters[i], {}, arena);
          }
          const Column result = kernel(columns, 2, arena);
          ASSERT_EQ(result.kind, binding->result.type.kind()) << entry.name;
          ASSERT_TRUE(isWellFormed(result.value(1))) << entry.name << " gave " << toText(result.value(1));
          if (binding->repeatable) {
            ASSERT_EQ(toText(result.value(0)), toText(result.value(1))) << entry.name;
          }
        } catch (const Error& error) {
          EXPECT_NE(error.fault(), Fault::Internal) << entry.name << ": " << error.what();
        }
      }
    }
    EXPECT_GT(bound, 0U) << entry.name;
  }
}

}  // namespace
}  // namespace drover
