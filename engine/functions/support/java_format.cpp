#include "engine/functions/support/java_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "engine/functions/support/java_string.h"
#include "engine/functions/table.h"
#include "engine/values/big_number.h"
#include "engine/values/calendar.h"
#include "engine/values/cast.h"
#include "engine/values/number_text.h"
#include "engine/values/print.h"

namespace drover {
namespace {

using Piece = JavaFormat::Piece;

// The date pattern for the letter after %t.
std::optional<std::string_view> timePattern(char field) {
  static constexpr std::pair<char, std::string_view> kPatterns[] = {{'H', "HH"},
                                                                    {'I', "hh"},
                                                                    {'k', "H"},
                                                                    {'l', "h"},
                                                                    {'M', "mm"},
                                                                    {'S', "ss"},
                                                                    {'L', "SSS"},
                                                                    {'N', "SSSSSSSSS"},
                                                                    {'p', "a"},
                                                                    {'z', "Z"},
                                                                    {'Z', "z"},
                                                                    {'B', "MMMM"},
                                                                    {'b', "MMM"},
                                                                    {'h', "MMM"},
                                                                    {'A', "EEEE"},
                                                                    {'a', "EEE"},
                                                                    {'C', "CC"},
                                                                    {'Y', "yyyy"},
                                                                    {'y', "yy"},
                                                                    {'j', "DDD"},
                                                                    {'m', "MM"},
                                                                    {'d', "dd"},
                                                                    {'e', "d"},
                                                                    {'R', "HH:mm"},
                                                                    {'T', "HH:mm:ss"},
                                                                    {'r', "hh:mm:ss a"},
                                                                    {'D', "MM/dd/yy"},
                                                                    {'F', "yyyy-MM-dd"},
                                                                    {'c', "EEE MMM dd HH:mm:ss z yyyy"},
                                                                    {'s', ""},
                                                                    {'Q', ""}};
  const auto* found = std::ranges::find(kPatterns, field, &std::pair<char, std::string_view>::first);
  return found == std::end(kPatterns) ? std::nullopt : std::optional(found->second);
}

std::optional<int> takeCount(std::string_view& text) {
  const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
  if (digits.empty()) return {};
  text.remove_prefix(digits.size());
  const auto count = parseInteger(digits);
  if (!count || *count > JavaFormat::kWidest)
    failCall(fmt::format("a format's numbers may be at most {}", JavaFormat::kWidest));
  return *count;
}

[[noreturn]] void failConversion(const Piece& piece, Value value) {
  failCall(fmt::format("%{} cannot format the {} {}", piece.conversion, Type(value.kind()).describe(),
                       quoteExcerpt(toText(value))),
           "cast the argument, or use %s");
}

// A formatted value, before it is padded to its width.
struct Rendering {
  std::string_view prefix, body, suffix;
  bool isNumber = false;
};

Rendering withSign(const Piece& piece, bool negative, std::string_view magnitude, bool isNumber = true) {
  if (negative)
    return piece.has('(') ? Rendering{"(", magnitude, ")", isNumber} : Rendering{"-", magnitude, {}, isNumber};
  return {piece.has('+') ? "+" : piece.has(' ') ? " " : "", magnitude, {}, isNumber};
}

std::string_view grouped(const Piece& piece, std::string_view number, Arena& arena) {
  if (!piece.has(',')) return number;
  const size_t digits = std::ranges::find_if_not(number, isDigit) - number.begin();
  char* const start = arena.allocate(number.size() + digits / 3);
  char* at = start;
  for (size_t i = 0; i < number.size(); ++i) {
    if (i > 0 && i < digits && (digits - i) % 3 == 0) *at++ = ',';
    *at++ = number[i];
  }
  return {start, at};
}

Rendering renderInteger(const Piece& piece, Value value, Arena& arena) {
  const bool isSmall = value.kind() == Kind::Int || value.kind() == Kind::Long;
  if (!isSmall && (piece.conversion != 'd' || value.kind() != Kind::BigInteger)) failConversion(piece, value);
  char* const start = arena.allocate(kLongestNumber);
  if (piece.conversion == 'd') {
    const std::string_view text =
        isSmall
            ? std::string_view(start, printNumber(start, value.kind() == Kind::Int ? value.asInt() : value.asLong()))
            : value.bytes();
    return withSign(piece, text[0] == '-', grouped(piece, text.substr(text[0] == '-'), arena));
  }
  const bool isHex = piece.conversion == 'x';
  const char* end = std::to_chars(start, start + kLongestNumber, value.bits(), isHex ? 16 : 8).ptr;
  return {std::string_view("0x", piece.has('#') ? 1 + isHex : 0), {start, end}, {}, true};
}

std::string scientific(const Decimal& number, int places) {
  Decimal rounded = number.rounded(places - number.exponent(), Rounding::HalfUp);
  const int64_t power = number.digits.empty() ? 0 : rounded.exponent();
  rounded.digits.resize(places + 1, '0');
  return fmt::format("{}{}{}e{:+03}", rounded.digits[0], places > 0 ? "." : "", rounded.digits.substr(1), power);
}

// Java rounds the digits that it would print, not the binary value.
Rendering renderReal(const Piece& piece, Value value, Arena& arena) {
  if (value.kind() != Kind::Float && value.kind() != Kind::Double && value.kind() != Kind::BigDecimal)
    failConversion(piece, value);
  const bool isBig = value.kind() == Kind::BigDecimal;
  const double real = isBig ? 0 : value.kind() == Kind::Float ? value.asFloat() : value.asDouble();
  if (std::isnan(real)) return {{}, "NaN"};
  if (std::isinf(real)) return withSign(piece, real < 0, "Infinity", false);
  int64_t places = piece.precision < 0 ? 6 : piece.precision;
  if (const auto units = nearestUnits(std::abs(real), places); units && !isBig && piece.conversion == 'f') {
    // With a 1 before the fraction, which keeps its zeros and then gives way to the point.
    const auto one = static_cast<int64_t>(kPowersOfTen[places]);
    char* start = arena.allocate(2 * kLongestNumber);
    char* point = printNumber(start, *units / one);
    char* end = printNumber(point, *units % one + one);
    *point = '.';
    return withSign(piece, std::signbit(real),
                    grouped(piece, {start, places > 0 || piece.has('#') ? end : point}, arena));
  }
  Decimal number = isBig ? Decimal::of(value.bytes()) : Decimal::of(real);
  const bool negative = std::exchange(number.negative, false) || std::signbit(real);
  if (piece.conversion == 'g') {
    places = std::max<int64_t>(places, 1) - 1;
    const int64_t power =
        number.digits.empty() ? 0 : number.rounded(places - number.exponent(), Rounding::HalfUp).exponent();
    if (power < -4 || power > places) return withSign(piece, negative, arena.copy(scientific(number, places)));
    places -= power;
  }
  std::string text =
      piece.conversion == 'e' ? scientific(number, places) : number.rounded(places, Rounding::HalfUp).plainText();
  if (places == 0 && piece.has('#')) text.insert(std::min(text.find('e'), text.size()), 1, '.');
  return withSign(piece, negative, grouped(piece, arena.copy(text), arena));
}

std::string_view renderTime(const Piece& piece, Value value, const Zone& zone, Arena& arena) {
  if (value.kind() != Kind::Long && value.kind() != Kind::DateTime) failConversion(piece, value);
  const DateTime time = value.kind() == Kind::Long ? DateTime{value.asLong(), zone} : DateTime::decode(value.bytes());
  TextBuilder out(arena);
  if (piece.timeField == 's' || piece.timeField == 'Q')
    print(Value(time.millis / (piece.timeField == 's' ? kSecondMillis : 1)), out);
  piece.timePattern->print(time, out);
  return piece.timeField == 'p' ? changeCase(out.finish(), LetterCase::Lower, arena) : out.finish();
}

Rendering render(const Piece& piece, Value value, const Zone& zone, Arena& arena) {
  std::string_view text;
  switch (piece.conversion) {
    case 'd':
    case 'o':
    case 'x': return renderInteger(piece, value, arena);
    case 'e':
    case 'f':
    case 'g': return renderReal(piece, value, arena);
    case 't': return {{}, renderTime(piece, value, zone, arena)};
    case 'c':
      if (value.kind() != Kind::Int) failConversion(piece, value);
      return {{}, arena.copy(encodeCodePoint(value.asInt()))};
    case 'b': text = value.kind() != Kind::Boolean || value.asBoolean() ? "true" : "false"; break;
    default:
      text = value.kind() == Kind::CharArray ? value.bytes()
                                             : bytesToText(castValue(value, Kind::Bytes, zone, arena).bytes(), arena);
  }
  return {{}, piece.precision < 0 ? text : sliceUnits(text, 0, piece.precision, arena)};
}

void appendRepeated(char c, size_t count, TextBuilder& out) {
  constexpr size_t kStep = 16;  // a fixed size needs no call
  char* at = out.reserve(count + kStep);
  for (size_t done = 0; done < count; done += kStep) std::memset(at + done, c, kStep);
  out.advance(count);
}

}  // namespace

JavaFormat::JavaFormat(std::string_view format) : text_(format), pieces_(1) {
  const auto takeLetter = [&] {
    if (format.empty())
      failCall(fmt::format("the format {} ends inside a conversion", quoteExcerpt(text_)),
               "write %% for a percent sign");
    return std::exchange(format, format.substr(1))[0];
  };
  size_t nextArgument = 0, previous = SIZE_MAX;
  while (!format.empty()) {
    Piece& piece = pieces_.back();
    if (const char c = takeLetter(); c != '%' || format.starts_with('%') || format.starts_with('n')) {
      piece.literal += c != '%' ? c : takeLetter() == 'n' ? '\n' : '%';
      continue;
    }
    const size_t afterDigits = format.find_first_not_of("0123456789");
    const bool isIndexed = afterDigits > 0 && afterDigits < format.size() && format[afterDigits] == '$';
    if (isIndexed) {
      piece.argument = std::max(*takeCount(format), 1) - 1;
      takeLetter();
    }
    while (!format.empty() && std::string_view("-#+ 0,(<").contains(format[0]))
      piece.flags |= uint32_t{1} << (takeLetter() - ' ');
    if (!isIndexed) piece.argument = piece.has('<') ? previous : nextArgument++;
    previous = piece.argument;
    piece.width = takeCount(format).value_or(0);
    if (format.starts_with('.') && takeLetter()) piece.precision = takeCount(format).value_or(0);
    const char letter = takeLetter();
    piece.conversion = lowerCase(letter);
    piece.upperCase = letter != piece.conversion;
    if (piece.conversion == 't') piece.timeField = takeLetter();
    if (const auto pattern = timePattern(piece.timeField)) piece.timePattern.emplace(*pattern);
    if (!piece.timePattern && !std::string_view("bBsScCdoxXeEfgG").contains(letter)) {
      failCall(fmt::format("the format {} has a conversion that is unknown or not supported", quoteExcerpt(text_)));
    }
    pieces_.emplace_back();
  }
}

void JavaFormat::format(std::span<const Value> arguments, const Zone& zone, Arena& arena, TextBuilder& out) const {
  for (const Piece& piece : pieces_) {
    out.append(piece.literal);
    if (piece.conversion == 0) break;
    if (piece.argument >= arguments.size())
      failCall(fmt::format("the format {} needs more arguments", quoteExcerpt(text_)));
    auto [prefix, body, suffix, isNumber] = render(piece, arguments[piece.argument], zone, arena);
    if (piece.upperCase) {
      prefix = changeCase(prefix, LetterCase::Upper, arena);
      body = changeCase(body, LetterCase::Upper, arena);
    }
    const size_t padding =
        piece.width == 0 ? 0 : std::max<int64_t>(piece.width - prefix.size() - utf16Length(body) - suffix.size(), 0);
    const bool padsRight = padding > 0 && piece.has('-');
    const bool padsZeros = padding > 0 && !padsRight && isNumber && piece.has('0');
    if (!padsRight && !padsZeros) appendRepeated(' ', padding, out);
    out.append(prefix);
    if (padsZeros) appendRepeated('0', padding, out);
    out.append(body);
    out.append(suffix);
    if (padsRight) appendRepeated(' ', padding, out);
  }
}

}  // namespace drover
