#include "engine/values/regex.h"

#include <gtest/gtest.h>

#include <random>

#include "diagnostics/error.h"

namespace drover {
namespace {

// Asked often enough that both PCRE2's interpreter and its machine code answer.
std::string firstMatch(std::string_view pattern, std::string_view text) {
  Regex regex(pattern);
  const auto find = [&] { return std::string(regex.find(text) ? *regex.group(0) : "none"); };
  const std::string first = find();
  for (int i = 0; i < 20; ++i) EXPECT_EQ(find(), first);
  return first;
}

TEST(Regex, SpeaksJavasDialect) {
  const std::array<std::string_view, 3> cases[] = {
      {"[^\\W\\d]+", "12ab_3", "ab_"}, {"[a-]+", "b-a]", "-a"},
      {"[]a]+", "b]a", "]a"},          {"[\\w&&[^\\d]&&[^b]]+", "1bac", "ac"},
      {"(?i)[é]", "É", "none"},        {"(?i)[a-cé]+", "ABé", "ABé"},
      {"[^é]+", "abc", "abc"},         {"[à-ü]", "abc", "none"},
      {".+", "a\u2028b", "a"},         {"(?s:.).", "\n\nab", "\na"},
      {"\\uD83D\\uDE00", "x😀", "😀"}, {"\\0101\\cA?", "A", "A"},
      {"(a)\\11", "aa1", "aa1"},       {"\\P{Alpha}+", "ab12", "12"},
      {"\\Bb\\B", "ébé", "b"},         {"\\Qa.b", "axb a.b", "a.b"},
      {"^*a\\b+", "ba", "a"},          {"a]}", "a]}", "a]}"}};
  for (const auto& [pattern, text, expected] : cases) EXPECT_EQ(firstMatch(pattern, text), expected) << pattern;
}

TEST(Regex, RefusesWhatJavaDoes) {
  for (const auto* pattern :
       {"(*UTF)a", "(?R)", "(?|a)", "a{,2}", "[b-a]", "\\", "a)", "\\K", "\\p{Nothing}", "\\x4"}) {
    EXPECT_THROW(Regex{pattern}, Error) << pattern;
  }
}

TEST(Regex, ShortcutsAgreeWithTheEngine) {
  std::mt19937 random(5);
  const std::string_view pieces[] = {"a", "b", ".", "\n", "é", "\t"};
  for (const std::string pattern :
       {"ab",          ".*ab",          "ab.*",    ".*a\\..*", "\\t",         "é",          ".*é.*", "a",
        "a+",          "\\s",           "\\W+",    "[^a.]+",   "[a\\]]",      "\\p{L}+",    "\\.",   "[ab]+",
        ".*(ab|ba).*", "(?i)^.*?A[b.]", ".*a|b.*", ".*+a.*",   ".*[|]?a\\.*", ".*(a)\\1.*$"}) {
    Regex literal(pattern), general("(?:" + pattern + ")");
    for (int i = 0; i < 800; ++i) {
      std::string text;
      for (size_t size = random() % (i % 8 == 0 ? 200 : 6); size > 0; --size)
        text += pieces[random() % (i % 16 == 0 ? 2 : std::size(pieces))];
      ASSERT_EQ(literal.matches(text), general.matches(text)) << pattern << " on " << text;
      ASSERT_EQ(literal.accepts(text), general.matches(text)) << pattern << " on " << text;
      bool found = general.find(text);
      ASSERT_EQ(literal.find(text), found) << pattern << " on " << text;
      for (const auto [start, end] : literal.findAll(text)) {
        ASSERT_TRUE(found) << pattern << " on " << text;
        ASSERT_EQ(std::pair(start, end), general.bounds()) << pattern << " on " << text;
        found = general.findNext();
      }
      ASSERT_FALSE(found) << pattern << " on " << text;
    }
  }
}

TEST(Regex, LongTextsDoNotExhaustTheStack) { EXPECT_TRUE(Regex("(a|b)*").matches(std::string(1'000'000, 'a'))); }

}  // namespace
}  // namespace drover
