#include "engine/values/regex_dialect.h"

#include <fmt/format.h>

#include <charconv>
#include <optional>
#include <vector>

#include "engine/values/text.h"

namespace drover {
namespace {

constexpr size_t kDeepestClass = 100;
constexpr std::string_view kAnyCharacter = R"([\s\S])";

// The inside of a PCRE2 class for those of Java's properties that PCRE2 spells otherwise.
std::optional<std::string_view> javaProperty(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> kProperties[] = {
      {"Lower", "[:lower:]"},
      {"Upper", "[:upper:]"},
      {"ASCII", "[:ascii:]"},
      {"Alpha", "[:alpha:]"},
      {"Digit", "[:digit:]"},
      {"Alnum", "[:alnum:]"},
      {"Punct", "[:punct:]"},
      {"Graph", "[:graph:]"},
      {"Print", "[:print:]"},
      {"Blank", "[:blank:]"},
      {"Cntrl", "[:cntrl:]"},
      {"XDigit", "[:xdigit:]"},
      {"Space", "[:space:]"},
      {"InBasicLatin", "[:ascii:]"},
      {"javaLowerCase", R"(\p{Ll})"},
      {"javaUpperCase", R"(\p{Lu})"},
      {"javaLetter", R"(\p{L})"},
      {"javaDigit", R"(\p{Nd})"},
      {"javaSpaceChar", R"(\p{Z})"},
      {"javaWhitespace", R"(\p{Xsp})"},
      {"javaLetterOrDigit", R"(\p{Xan})"},
      {"IsLetter", R"(\p{L})"},
      {"IsDigit", R"(\p{Nd})"},
      {"IsPunctuation", R"(\p{P})"},
      {"IsControl", R"(\p{Cc})"},
      {"InCombiningDiacriticalMarks", R"(\p{Mn})"}};
  for (const auto& [java, pcre] : kProperties) {
    if (java == name) return pcre;
  }
  return {};
}

class Translator {
 public:
  Translator(std::string_view pattern, bool ascii) : pattern_(pattern), rest_(pattern), ascii_(ascii) {}

  std::string translate() {
    while (skipComments(), !rest_.empty()) {
      const char32_t c = takeCodePoint(rest_);
      switch (c) {
        case '\\': escape(); break;
        case '[': out_ += characterClass(1); break;
        case '(': openGroup(); break;
        case ')': closeGroup(); break;
        case '{': repetition(); break;
        case '.': out_ += dot(); break;
        case '^': anchor("^"); break;
        case '$': anchor("$"); break;
        case '|':
        case '*':
        case '+':
        case '?': out_ += static_cast<char>(c); break;
        default: literal(c);
      }
    }
    return std::move(out_);
  }

 private:
  struct Flags {
    bool caseless = false, unicodeCase = false, dotAll = false, comments = false, unixLines = false,
         unicodeClasses = false;
  };

  // A union of characters. `exact` holds those that PCRE2, but not Java, would match in either case.
  struct Set {
    std::string items, exact;
    std::vector<std::string> nested;
    bool empty() const { return items.empty() && exact.empty() && nested.empty(); }
  };

  [[noreturn]] void fail(std::string_view reason) const { throw malformedRegex(pattern_, reason); }

  bool take(std::string_view wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(wanted.size());
    return true;
  }

  char32_t next() {
    if (rest_.empty()) fail("it ends too soon");
    return takeCodePoint(rest_);
  }

  std::string_view takeUntil(char end) {
    const auto text = rest_.substr(0, rest_.find(end));
    if (text.size() == rest_.size()) fail(fmt::format("missing '{}'", end));
    rest_.remove_prefix(text.size() + 1);
    return text;
  }

  std::string_view takeQuoted() {
    const auto text = rest_.substr(0, rest_.find("\\E"));
    rest_.remove_prefix(std::min(text.size() + 2, rest_.size()));
    return text;
  }

  void skipComments() {
    while (flags_.comments && !rest_.empty() && std::string_view(" \t\n\r\f\v#").contains(rest_[0])) {
      rest_.remove_prefix(rest_[0] == '#' ? std::min(rest_.find('\n'), rest_.size()) : 1);
    }
  }

  // In byte mode, 0xFF stands for every character beyond ASCII: the text holds neither.
  std::string spell(char32_t c) const {
    if (c < 0x80 && (isDigit(static_cast<char>(c)) || isLetter(static_cast<char>(c)))) return {static_cast<char>(c)};
    return fmt::format("\\x{{{:x}}}", ascii_ && c >= 0x80 ? 0xFFU : static_cast<unsigned>(c));
  }

  bool staysInItsCase(char32_t c) const { return c >= 0x80 && flags_.caseless && !flags_.unicodeCase; }

  void literal(char32_t c) {
    Set set;
    addRange(set, c, c);
    if (set.items.empty()) {
      out_ += spellSet(set, false);
    } else {  // a digit must not join the number of a back reference
      out_ += c >= '0' && c <= '9' ? fmt::format("\\x{{{:x}}}", static_cast<unsigned>(c)) : spell(c);
    }
  }

  std::string_view dot() const {
    if (flags_.dotAll) return "(?s:.)";
    if (flags_.unixLines) return R"([^\n])";
    return ascii_ ? R"([^\n\r])" : R"([^\n\r\x{85}\x{2028}\x{2029}])";
  }

  // Java lets an anchor be repeated, and PCRE2 only a group.
  void anchor(std::string_view spelling) {
    const bool repeats = !rest_.empty() && std::string_view("*+?{").contains(rest_[0]);
    out_ += repeats ? fmt::format("(?:{})", spelling) : spelling;
  }

  void repetition() {
    if (rest_.empty() || !isDigit(rest_[0])) fail("'{' does not start a repetition");
    const auto counts = takeUntil('}');
    if (counts.find_first_not_of("0123456789,") != counts.npos) fail("'{' does not start a repetition");
    out_ += fmt::format("{{{}}}", counts);
  }

  void openGroup() {
    outer_.push_back(flags_);
    out_ += '(';
    if (rest_.starts_with('*')) fail("'*' follows nothing");
    if (!take("?")) return;
    out_ += '?';
    for (const std::string_view kind : {":", "=", "!", ">", "<=", "<!"}) {
      if (take(kind)) return void(out_ += kind);
    }
    if (take("<")) return void(out_ += fmt::format("<{}>", takeUntil('>')));
    std::string on, off;
    bool enable = true;
    char32_t c = next();
    for (; c != ')' && c != ':'; c = next()) {
      switch (c) {
        case '-': enable = false; break;
        case 'i': flags_.caseless = enable; [[fallthrough]];
        case 'm': (enable ? on : off) += static_cast<char>(c); break;
        case 's': flags_.dotAll = enable; break;
        case 'x': flags_.comments = enable; break;
        case 'd': flags_.unixLines = enable; break;
        case 'U': flags_.unicodeClasses = enable; [[fallthrough]];
        case 'u': flags_.unicodeCase = enable; break;
        default: fail("unknown flag after '(?'");
      }
    }
    out_ += on + (off.empty() ? "" : "-" + off) + static_cast<char>(c);
    if (c == ')') outer_.pop_back();
  }

  void closeGroup() {
    if (outer_.empty()) fail("unmatched ')'");
    flags_ = outer_.back();
    outer_.pop_back();
    out_ += ')';
  }

  void escape() {
    if (take("Q")) {
      for (auto text = takeQuoted(); !text.empty();) literal(takeCodePoint(text));
    } else if (take("k<")) {
      out_ += fmt::format("\\k<{}>", takeUntil('>'));
    } else if (!ascii_ && (rest_.starts_with('b') || rest_.starts_with('B'))) {
      // Java's word boundaries know all letters, though its \w does not.
      out_ += fmt::format(
          fmt::runtime(next() == 'b' ? "(?:(?<={0})(?!{0})|(?<!{0})(?={0}))" : "(?:(?<={0})(?={0})|(?<!{0})(?!{0}))"),
          R"([\p{L}\p{Nd}\p{Mn}_])");
    } else if (!rest_.empty() && std::string_view("bBAGZz").contains(rest_[0])) {
      anchor(std::string{'\\', static_cast<char>(next())});
    } else if (!rest_.empty() && std::string_view("R123456789").contains(rest_[0])) {
      out_ += {'\\', static_cast<char>(next())};
      while (isDigit(out_.back()) && !rest_.empty() && isDigit(rest_[0]) && groupsBefore() >= 10)
        out_ += static_cast<char>(next());
    } else if (Set set; namedSet(set)) {
      out_ += spellSet(set, false);
    } else {
      literal(escapedCharacter());
    }
  }

  size_t groupsBefore() const {
    size_t count = 0;
    for (size_t i = 0; i + 1 < out_.size(); ++i) count += out_[i] == '(' && out_[i + 1] != '?';
    return count;
  }

  // After a backslash: \d, \p{..} and their kin.
  bool namedSet(Set& set) {
    if (rest_.empty() || !std::string_view("dDsSwWhHvVpP").contains(rest_[0])) return false;
    const auto letter = static_cast<char>(next());
    const char kind = lowerCase(letter);
    std::string item;
    if (kind == 'p') {
      const std::string name = take("{") ? std::string(takeUntil('}')) : encodeCodePoint(next());
      const size_t start = name.contains('=')                                 ? name.find('=') + 1
                           : name.starts_with("Is") || name.starts_with("In") ? 2
                                                                              : 0;
      item = javaProperty(name).value_or(fmt::format("\\p{{{}}}", name.substr(start)));
    } else if (flags_.unicodeClasses && (kind == 'd' || kind == 's' || kind == 'w')) {
      item = kind == 'd' ? R"(\p{Nd})" : kind == 's' ? R"(\p{Xsp})" : R"(\p{Xwd})";
    } else {
      item = {'\\', kind};
    }
    if (letter != kind && item[0] == '[') item.insert(2, "^");
    if (letter != kind && item[0] == '\\') item[1] = upperAscii(item[1]);
    set.items += item;
    return true;
  }

  char32_t number(std::string_view digits, int base) const {
    uint32_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
    if (error != std::errc() || end != digits.end() || value > 0x10FFFF) fail("malformed character code");
    return value;
  }

  char32_t takeNumber(size_t digits, int base) {
    if (rest_.size() < digits) fail("malformed character code");
    rest_.remove_prefix(digits);
    return number({rest_.data() - digits, digits}, base);
  }

  // After a backslash.
  char32_t escapedCharacter() {
    const char32_t c = next();
    switch (c) {
      case 't': return '\t';
      case 'n': return '\n';
      case 'r': return '\r';
      case 'f': return '\f';
      case 'a': return '\a';
      case 'e': return 0x1B;
      case 'c': return next() ^ 64;
      case 'x': return take("{") ? number(takeUntil('}'), 16) : takeNumber(2, 16);
      case '0': {
        const size_t most = !rest_.empty() && rest_[0] <= '3' ? 3 : 2;
        return takeNumber(std::min({rest_.find_first_not_of("01234567"), rest_.size(), most}), 8);
      }
      case 'u': {
        const char32_t high = takeNumber(4, 16);
        if (high >> 10 != 0xD800 >> 10 || !take("\\u")) return high;
        return 0x10000 + ((high & 0x3FF) << 10) + (takeNumber(4, 16) & 0x3FF);
      }
      default:
        if (c < 0x80 && (isLetter(static_cast<char>(c)) || isDigit(static_cast<char>(c)))) {
          fail(fmt::format("unknown escape '\\{}'", static_cast<char>(c)));
        }
        return c;
    }
  }

  void addRange(Set& set, char32_t first, char32_t last) const {
    if (first > last) fail("a range of characters runs backwards");
    if (first >= 0xD800 && first <= 0xDFFF) first = 0xE000;  // text holds no surrogates
    if (last >= 0xD800 && last <= 0xDFFF) last = 0xD7FF;
    if (first > last) return;
    (staysInItsCase(first) ? set.exact : set.items) += first == last ? spell(first) : spell(first) + '-' + spell(last);
  }

  static std::string spellSet(const Set& set, bool negated) {
    if (!set.items.empty() && set.exact.empty() && set.nested.empty()) return (negated ? "[^" : "[") + set.items + ']';
    std::string any = set.items.empty() ? "(?!)" : '[' + set.items + ']';
    if (!set.exact.empty()) any += "|(?-i:[" + set.exact + "])";
    for (const auto& nested : set.nested) any += '|' + nested;
    return fmt::format("(?:(?{}{}){})", negated ? '!' : '=', any, kAnyCharacter);
  }

  // After its opening bracket. Gives a pattern for one character.
  std::string characterClass(size_t depth) {
    if (depth > kDeepestClass) fail("classes nest too deep");
    bool negated = take("^");
    std::string required;  // the operands of && so far, as lookaheads
    Set set;
    for (bool first = true;; first = false) {
      skipComments();
      if (rest_.empty()) fail("missing ']'");
      if (!first && take("]")) break;
      if (take("[")) {
        set.nested.push_back(characterClass(depth + 1));
      } else if (take("&&")) {
        if (!set.empty()) required += "(?=" + spellSet(std::exchange(set, {}), std::exchange(negated, false)) + ')';
      } else if (take("\\Q")) {
        for (auto text = takeQuoted(); !text.empty();) {
          const char32_t c = takeCodePoint(text);
          addRange(set, c, c);
        }
      } else {
        const bool escaped = take("\\");
        if (escaped && namedSet(set)) continue;
        const char32_t low = escaped ? escapedCharacter() : next();
        const bool isRange = !rest_.starts_with("-]") && !rest_.starts_with("-[") && take("-");
        addRange(set, low, !isRange ? low : take("\\") ? escapedCharacter() : next());
      }
    }
    if (required.empty()) return spellSet(set, negated);
    return "(?:" + required + (set.empty() ? std::string(kAnyCharacter) : spellSet(set, false)) + ')';
  }

  std::string_view pattern_, rest_;
  bool ascii_;
  Flags flags_;
  std::vector<Flags> outer_;  // at the start of each open group
  std::string out_;
};

}  // namespace

std::string translateRegex(std::string_view javaPattern, bool forAsciiText) {
  return Translator(javaPattern, forAsciiText).translate();
}

Error malformedRegex(std::string_view javaPattern, std::string_view reason) {
  return {Fault::Data, fmt::format("malformed regular expression {}: {}", quoteExcerpt(javaPattern), reason)};
}

}  // namespace drover
