// Values to text and back.
#include <gtest/gtest.h>

#include <random>

#include "diagnostics/error.h"
#include "engine/values/big_number.h"
#include "engine/values/byte_marks.h"
#include "engine/values/calendar.h"
#include "engine/values/cast.h"
#include "engine/values/compare.h"
#include "engine/values/container_text.h"
#include "engine/values/maps.h"
#include "engine/values/number_text.h"
#include "engine/values/print.h"
#include "engine/values/schema_text.h"

namespace drover {
namespace {

Type typeOf(std::string_view text) { return parseSchema(text).fields()[0].type; }

std::string reread(std::string_view text, std::string_view type) {
  Arena arena;
  const Value value = castValue({Kind::Bytes, text}, typeOf(type), {}, arena);
  return value.isNull() ? "null" : toText(value);
}

std::string randomText(std::mt19937& random, std::string_view alphabet, size_t longest) {
  std::string text(random() % (longest + 1), ' ');
  for (char& c : text) c = alphabet[random() % alphabet.size()];
  return text;
}

TEST(Numbers, IntegersOfEveryLengthRoundTrip) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 20000; ++i) {
    const auto value = static_cast<int64_t>(random()) >> (i % 64);
    ASSERT_EQ(toText(Value(value)), std::to_string(value));
    ASSERT_EQ(bytesToLong(std::to_string(value)), value);
  }
  EXPECT_EQ(toText(Value(INT64_MIN)), "-9223372036854775808");
}

TEST(Numbers, TheQuickPathTakesNothingButDigits) {
  for (size_t size = 1; size <= 16; ++size) {
    for (size_t at = 0; at < size; ++at) {
      for (int byte = 0; byte < 256; ++byte) {
        std::string text(size, '9');
        text[at] = static_cast<char>(byte);
        int64_t value = 0;
        ASSERT_EQ(readPlainInteger(text, value), isDigit(text[at]) || (byte == '-' && at == 0 && size > 1)) << text;
      }
    }
  }
}

TEST(Numbers, ShortDecimalsReadAsOthersDo) {
  std::mt19937 random(7);
  for (int i = 0; i < 50000; ++i) {
    const std::string text = randomText(random, "00123456789../-", 10);
    ASSERT_EQ(bytesToDouble(text), bytesToDouble(text + "        ")) << text;
  }
}

TEST(Numbers, DoublesPrintTheirShortestDigits) {
  std::mt19937_64 random(2);
  for (int i = 0; i < 20000; ++i) {
    const double value =
        i % 2 == 0 ? std::bit_cast<double>(random()) : random() % 100'000'000'000 / std::pow(10, i % 15);
    if (!std::isfinite(value)) continue;
    const std::string text = toText(Value(value));
    ASSERT_EQ(bytesToDouble(text), value) << text;
    if (std::abs(value) > 0x1p53 && std::abs(value) < 0x1p63) continue;
    ASSERT_TRUE(Decimal::of(text).compare(Decimal::of(fmt::format("{}", value))) == 0) << text;
  }
  EXPECT_EQ(toText(Value(4.9e-324)), "4.9E-324");
  EXPECT_EQ(toText(Value(-1.2345678901234567e-300)), "-1.2345678901234568E-300");
  EXPECT_EQ(toText(Value(0.001F)), "0.001");
}

TEST(Numbers, PlainFractionsAreTheShortest) {
  std::mt19937_64 random(8);
  const auto check = [](auto value) {
    if (value < 0.001F || value >= 1e7F) return;
    const std::string shortest = fmt::format("{}", value);
    ASSERT_EQ(toText(Value(value)), shortest.contains('.') ? shortest : shortest + ".0");
  };
  for (int i = 0; i < 200000; ++i) {
    const double value =
        std::ldexp(1 + std::ldexp(random() >> 12 >> i % 53 << i % 53, -52), static_cast<int>(i % 34) - 10);
    check(value);
    check(static_cast<float>(value));
    check(std::ldexp(1.0F, i % 34 - 10));
  }
}

TEST(Numbers, WholeOnesPrintWithTheDigitsOfJava8) {
  EXPECT_EQ(toText(Value(123456789.0F)), "1.23456792E8");
  EXPECT_EQ(toText(Value(-1e10F)), "-1.0E10");
  EXPECT_EQ(toText(Value(1e11F)), "9.9999998E10");
  EXPECT_EQ(toText(Value(1234567890123456789.0)), "1.23456789012345677E18");
}

TEST(Numbers, BigResultsHaveALimit) {
  EXPECT_EQ(addBig("1E+50", "-1"), std::string(50, '9'));
  EXPECT_THROW(addBig("1E+999999999", "1"), Error);
  EXPECT_EQ(Decimal::of("1E+999999999").lowBits(), 0);
  EXPECT_EQ(divideBig(Decimal::of("-1"), Decimal::of("8"), 2, Rounding::HalfEven).text(), "-0.12");
  EXPECT_EQ(divideBig(Decimal::of("1000001"), Decimal::of("8000000"), 2, Rounding::HalfEven).text(), "0.13");
}

TEST(Containers, MarksAreFoundAtEveryOffset) {
  for (size_t size = 0; size < 300; ++size) {
    const std::string word(size, 'x'), bag = "{(" + word + ",1),(b,2)}", map = "[k#" + word + "v,j#(a,b)]";
    ASSERT_EQ(reread(bag, "{(chararray, int)}"), bag);
    ASSERT_EQ(reread(map, "map[]"), map);
  }
}

TEST(Containers, LookingUpInTextAgreesWithCasting) {
  std::mt19937 random(3);
  for (int i = 0; i < 30000; ++i) {
    const std::string text = "[a#" + randomText(random, "aab##,,[]()1", 12) + "]";
    const Type member = i % 2 == 0 ? Type(Kind::Bytes) : typeOf("(int)");
    Arena arena;
    const Value map = castValue({Kind::Bytes, text}, Type::map(member), {}, arena);
    const auto found = lookUpInMapText(text, "a", member);
    const Value direct = found ? castValue({Kind::Bytes, *found}, member, {}, arena) : Value();
    ASSERT_TRUE(compareValues(direct, lookUp(map.members(), "a")) == 0) << text;
  }
}

TEST(Containers, TheLastOfManyEqualKeysWins) {
  std::string text = "[";
  for (int i = 0; i < 1000; ++i) text += fmt::format("k{}#{},", i % 100, i);
  Arena arena;
  const Value map = castValue({Kind::Bytes, text + "z#0]"}, typeOf("map[int]"), {}, arena);
  EXPECT_EQ(map.members().count(), 202U);
  EXPECT_EQ(lookUp(map.members(), "k7").asInt(), 907);
}

TEST(Containers, NestingHasALimit) {
  const auto nested = [](size_t depth) { return std::string(depth, '(') + std::string(depth, ')'); };
  EXPECT_EQ(reread(nested(kDeepestBrackets), "tuple"), nested(kDeepestBrackets));
  EXPECT_THROW(reread(nested(100 * kDeepestBrackets), "tuple"), Error);
}

TEST(Text, FindingAgreesWithTheStandardLibrary) {
  std::mt19937 random(4);
  for (int i = 0; i < 20000; ++i) {
    const std::string text = randomText(random, std::string_view("aab\0", 4), 150),
                      wanted = randomText(random, std::string_view("ab\0", 3), 6);
    const size_t from = random() % 100;
    ASSERT_EQ(findBytes(text, wanted, from), text.find(wanted, from));
  }
}

TEST(Calendar, AgreesWithTheStandardLibrary) {
  for (int64_t days = -900'000; days < 900'000; days += 97) {
    const std::chrono::year_month_day expected{std::chrono::sys_days(std::chrono::days(days))};
    const CivilDate date = CivilDate::ofDays(days);
    ASSERT_EQ(std::chrono::year(date.year) / date.month / date.day, expected);
    ASSERT_EQ(date.days(), days);
    ASSERT_EQ(WeekDate::ofDays(days).days(), days);
  }
}

TEST(Calendar, DatetimesKeepTheirZones) {
  Arena arena;
  for (const auto* name : {"UTC", "+05:30", "-00:30", "Europe/Berlin"}) {
    const DateTime back = DateTime::decode(DateTime{-12345, *Zone::parse(name)}.encode(arena));
    EXPECT_EQ(back.millis, -12345);
    EXPECT_EQ(back.zone.name(), name);
  }
  EXPECT_EQ(reread("-0044-03-15T12:00+01", "datetime"), "-0044-03-15T12:00:00.000+01:00");
  for (const auto* text :
       {"2021-13", "2021-366", "2021-W53", "2021-03-07T24:00", "2021-03-07T1:60", "2021-03-07T10+24", "999999999"}) {
    EXPECT_EQ(reread(text, "datetime"), "null") << text;
  }
}

TEST(Order, KeysSortAsValuesDo) {
  Arena arena;
  std::vector<Value> values = {Value(),      Value(true),         Value(false),         Value(-1),
                               Value(7),     Value(int64_t{-5}),  Value(-0.0),          Value(0.0),
                               Value(-1.5F), Value(std::nan("")), Value(-std::nan("")), Value(HUGE_VAL)};
  for (const std::string_view text : {"", "a", "abcdefghi", "abcdefgh", "\1", "\2", "é", "😀", "～"})
    values.push_back(Value::text(text));
  values.push_back(Value::text({"a\0", 2}));
  values.emplace_back(Kind::Bytes, "\xEF");
  values.emplace_back(Kind::Bytes, "\xF0");
  const std::pair<std::string_view, std::vector<std::string_view>> samples[] = {
      {"bigdecimal", {"0", "0.00", "1.0", "1", "1.01", "-1", "-1.01", "-10", "1E+3", "0.001"}},
      {"datetime", {"1969", "2021-01-01T01+01", "2021"}},
      {"tuple", {"(b)", "(a,a)", "(a,b)", "(ab,)"}},
      {"{(int)}", {"{}", "{(1),(2)}", "{(2),(1)}", "{(3)}"}},
      {"map[int]", {"[a#1,b#2]", "[b#2,a#1]", "[a#2]"}}};
  for (const auto& [type, texts] : samples) {
    for (const auto text : texts) values.push_back(castValue({Kind::Bytes, text}, typeOf(type), {}, arena));
  }
  TextBuilder out(arena);
  const auto keyOf = [&](Value value) { return appendKey(value, out), out.finish(); };
  for (const Value a : values) {
    for (const Value b : values) {
      ASSERT_TRUE((keyOf(a) <=> keyOf(b)) == compareValues(a, b)) << toText(a) << " and " << toText(b);
      ASSERT_TRUE(keyOf(a) == keyOf(b) || !keyOf(a).starts_with(keyOf(b)));
    }
  }
}

}  // namespace
}  // namespace drover
