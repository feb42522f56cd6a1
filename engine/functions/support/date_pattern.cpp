#include "engine/functions/support/date_pattern.h"

#include <fmt/format.h>

#include <array>

#include "engine/functions/table.h"
#include "engine/values/calendar.h"
#include "engine/values/text.h"

namespace drover {
namespace {

using Token = DatePattern::Token;
using Names = std::span<const std::string_view>;

constexpr std::string_view kDays[] = {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};
constexpr std::string_view kHalfDays[] = {"AM", "PM"};
constexpr std::string_view kEras[] = {"BC", "AD"};
constexpr std::pair<std::string_view, std::string_view> kZoneNames[] = {{"UTC", "UTC"},
                                                                        {"UT", "UTC"},
                                                                        {"GMT", "UTC"},
                                                                        {"EST", "America/New_York"},
                                                                        {"EDT", "America/New_York"},
                                                                        {"CST", "America/Chicago"},
                                                                        {"CDT", "America/Chicago"},
                                                                        {"MST", "America/Denver"},
                                                                        {"MDT", "America/Denver"},
                                                                        {"PST", "America/Los_Angeles"},
                                                                        {"PDT", "America/Los_Angeles"}};

bool isYear(char letter) { return letter == 'y' || letter == 'Y' || letter == 'x'; }

size_t mostDigitsOf(char letter, size_t length) {
  if (letter == 'M' && length >= 3) return 0;
  if (letter == 'S' || letter == 'C' || letter == 'e' || isYear(letter)) return length;
  if (letter == 'D') return std::max<size_t>(length, 3);
  return std::string_view("MdwHhKkms").contains(letter) ? std::max<size_t>(length, 2) : 0;
}

bool takeInAnyCase(std::string_view& text, std::string_view wanted) {
  if (!equalsIgnoringCase(text.substr(0, wanted.size()), wanted)) return false;
  text.remove_prefix(wanted.size());
  return true;
}

// The values that a text gives for pattern letters.
class Reading {
 public:
  bool read(const Token& token, std::string_view& text, int64_t firstTwoDigitYear) {
    if (token.mostDigits > 0) return readNumber(token, text, firstTwoDigitYear);
    switch (token.letter) {
      case 0: return takeInAnyCase(text, token.literal);
      case 'M': return readName('M', kMonthNames, text);
      case 'E': return readName('e', kDays, text);
      case 'a': return readName('a', kHalfDays, text);
      case 'G': return readName('G', kEras, text);
      case 'z': return readZoneName(text);
      default: return token.length >= 3 ? readZoneId(text) : (offset = takeOffset(text)).has_value();
    }
  }

  // Larger fields are set first, and each later one moves the date within the larger.
  std::optional<int64_t> days(bool allowsOverflow) const {
    CivilDate date{get('y', get('Y', has('M') || has('d') || has('D') || has('w') ? 2000 : 1970))};
    if (has('C')) date.year = get('C', 0) * 100 + (has('y') || has('Y') ? date.year % 100 : 0);
    if (get('G', 2) == 1) date.year = 1 - date.year;
    const int64_t month = get('M', 1), day = get('d', 1);
    if (month < 1 || month > 12 || std::abs(date.year) > kFurthestYear) return {};
    date.month = month;
    if (!allowsOverflow && (day < 1 || day > daysInMonth(date.year, date.month))) return {};
    int64_t days = date.days() + day - 1;
    if (has('w') || (has('x') && !has('M'))) {
      const int64_t year = get('x', date.year), week = get('w', 1);
      if (std::abs(year) > kFurthestYear || week > 53) return {};
      days = WeekDate{year, static_cast<int>(week), 1}.days();
      if (WeekDate::ofDays(days).week != week) return {};
    } else if (has('x')) {
      date.year = get('x', 0);
      if (std::abs(date.year) > kFurthestYear) return {};
      days = date.days() + day - 1;
    }
    if (has('D')) {
      days = CivilDate{date.year}.days() + get('D', 0) - 1;
      if (CivilDate::ofDays(days).year != date.year) return {};
    }
    if (!has('e')) return days;
    return isWithin('e', 1, 7) ? std::optional(days + get('e', 0) - WeekDate::ofDays(days).day) : std::nullopt;
  }

  std::optional<int64_t> millisOfDay() const {
    if (!isWithin('H', 0, 23) || !isWithin('k', 1, 24) || !isWithin('h', 1, 12) || !isWithin('K', 0, 11) ||
        !isWithin('m', 0, 59) || !isWithin('s', 0, 59)) {
      return {};
    }
    const int64_t hour = get('H', get('k', (get('a', 1) - 1) * 12 + get('K', get('h', 0) % 12)) % 24);
    return hour * kHourMillis + get('m', 0) * kMinuteMillis + get('s', 0) * kSecondMillis + get('S', 0);
  }

  std::optional<int32_t> offset;
  std::optional<Zone> zone;

 private:
  bool has(char letter) const { return (given_ >> (letter % 64) & 1) != 0; }
  int64_t get(char letter, int64_t otherwise) const { return has(letter) ? values_[letter % 64] : otherwise; }
  bool isWithin(char letter, int64_t least, int64_t most) const {
    return get(letter, least) >= least && get(letter, least) <= most;
  }
  bool set(char letter, int64_t value) {
    given_ |= uint64_t{1} << (letter % 64);
    values_[letter % 64] = value;
    return true;
  }

  bool readNumber(const Token& token, std::string_view& text, int64_t firstTwoDigitYear) {
    const bool hasSign = isYear(token.letter) && (text.starts_with('-') || text.starts_with('+'));
    const bool negative = hasSign && text[0] == '-';
    text.remove_prefix(hasSign);
    const size_t most = std::min(token.mostDigits, text.size()), significant = token.letter == 'S' ? 3 : 15;
    int64_t value = 0;
    size_t count = 0;
    for (; count < most && isDigit(text[count]); ++count)
      value = count < significant ? value * 10 + (text[count] - '0') : value;
    text.remove_prefix(count);
    if (token.letter == 'S') value *= count == 1 ? 100 : count == 2 ? 10 : 1;
    if (isYear(token.letter) && token.length == 2 && count == 2 && !hasSign) {
      value = firstTwoDigitYear + floorModulo(value - firstTwoDigitYear, 100);
    }
    return count > 0 && set(token.letter, negative ? -value : value);
  }

  bool readName(char letter, Names names, std::string_view& text) {
    for (size_t i = 0; i < names.size(); ++i) {
      const auto name = names[i], start = name.substr(0, 3);
      if (!takeInAnyCase(text, start)) continue;
      takeInAnyCase(text, name.substr(start.size()));
      return set(letter, i + 1);
    }
    return false;
  }

  bool readZoneName(std::string_view& text) {
    for (const auto& [name, id] : kZoneNames) {
      if (takeInAnyCase(text, name)) return (zone = Zone::parse(id)).has_value();
    }
    return false;
  }

  bool readZoneId(std::string_view& text) {
    size_t size = 0;
    while (size < text.size() && (isWordCharacter(text[size]) || std::string_view("/+-").contains(text[size]))) ++size;
    zone = Zone::parse(text.substr(0, size));
    text.remove_prefix(size);
    return zone.has_value();
  }

  uint64_t given_ = 0;
  std::array<int64_t, 64> values_;
};

std::string_view spelled(Names names, int number, size_t length) {
  return names[number - 1].substr(0, length >= 4 ? 9 : 3);
}

int64_t numberFor(char letter, const WallTime& wall, const CivilDate& date) {
  switch (letter) {
    case 'y': return date.year;
    case 'Y': return date.year > 0 ? date.year : 1 - date.year;
    case 'C': return std::abs(date.year) / 100;
    case 'x': return WeekDate::ofDays(wall.days).year;
    case 'w': return WeekDate::ofDays(wall.days).week;
    case 'e': return WeekDate::ofDays(wall.days).day;
    case 'M': return date.month;
    case 'd': return date.day;
    case 'D': return wall.days - CivilDate{date.year}.days() + 1;
    case 'H': return wall.hour();
    case 'k': return (wall.hour() + 23) % 24 + 1;
    case 'K': return wall.hour() % 12;
    case 'h': return (wall.hour() + 11) % 12 + 1;
    case 'm': return wall.minute();
    default: return wall.second();
  }
}

}  // namespace

DatePattern::DatePattern(std::string_view pattern)
    : firstTwoDigitYear_(CivilDate::ofDays(currentMillis() / kDayMillis).year - 80) {
  bool quoted = false;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (c == '\'' && !pattern.substr(i).starts_with("''")) {
      quoted = !quoted;
    } else if (quoted || !isLetter(c)) {
      if (tokens_.empty() || tokens_.back().letter != 0) tokens_.emplace_back();
      tokens_.back().literal += c;
      i += c == '\'';
      if (layout_ && (isDigit(c) || !layout_->addLiteral(c))) layout_.reset();
    } else if (std::string_view("GCYxwyDMdeEaKhHkmsSzZ").contains(c)) {
      const size_t length = std::min(pattern.find_first_not_of(c, i), pattern.size()) - i;
      tokens_.push_back({c, length, mostDigitsOf(c, length)});
      i += length - 1;
      endsInOffset_ = c == 'Z' && length < 3 && i + 1 == pattern.size();
      if (layout_ && !endsInOffset_ && !layout_->addField(c, length)) layout_.reset();
    } else {
      failCall(fmt::format("the date pattern {} has the unknown letter '{}'", quoteExcerpt(pattern), c),
               "put literal letters in quotes: 'yyyy-MM-dd\\'T\\'HH'");
    }
  }
  for (size_t i = 0; i < tokens_.size(); ++i) {  // a year takes all digits, unless a number follows it
    if (isYear(tokens_[i].letter) && (i + 1 == tokens_.size() || tokens_[i + 1].mostDigits == 0))
      tokens_[i].mostDigits = 9;
  }
}

std::optional<DateTime> DatePattern::parse(std::string_view text, const Zone& zone, Rules rules) const {
  const auto local = layout_ ? layout_->parse(text.substr(0, layout_->size())) : std::nullopt;
  if (!local) return parseTokens(text, zone, rules);
  std::string_view rest = text.substr(layout_->size());
  if (endsInOffset_) {
    if (const auto offset = takeOffset(rest); offset && rest.empty())
      return DateTime{*local - *offset, rules.keepsOffset ? Zone::fixed(*offset) : zone};
  } else if (const auto instant = zone.instantOf(*local); instant && rest.empty()) {
    return DateTime{*instant, zone};
  }
  return parseTokens(text, zone, rules);
}

std::optional<DateTime> DatePattern::parseTokens(std::string_view text, const Zone& zone, Rules rules) const {
  Reading reading;
  for (const Token& token : tokens_) {
    if (!reading.read(token, text, firstTwoDigitYear_)) return {};
  }
  const auto days = reading.days(rules.allowsDayOverflow), millis = reading.millisOfDay();
  if (!text.empty() || !days || !millis) return {};
  const int64_t local = *days * kDayMillis + *millis;
  const Zone shownIn = rules.keepsOffset && reading.offset ? Zone::fixed(*reading.offset) : reading.zone.value_or(zone);
  if (reading.offset) return DateTime{local - *reading.offset, shownIn};
  const auto instant = rules.allowsSkippedTime ? resolveLocalTime(local, shownIn) : shownIn.instantOf(local);
  return instant ? std::optional(DateTime{*instant, shownIn}) : std::nullopt;
}

void DatePattern::print(const DateTime& time, TextBuilder& out) const {
  const WallTime wall(time);
  if (layout_ && !endsInOffset_ && layout_->print(wall, out)) return;
  const CivilDate date = wall.date();
  for (const auto& [letter, length, mostDigits, literal] : tokens_) {
    if (letter == 0) {
      for (const char c : literal) out.append(c);
    } else if (letter == 'S') {
      printPadded(wall.millisecond() / (length == 1 ? 100 : length == 2 ? 10 : 1), std::min<size_t>(length, 3), out);
      for (size_t i = 3; i < length; ++i) out.append('0');
    } else if (mostDigits > 0) {
      const int64_t number = numberFor(letter, wall, date);
      printPadded(isYear(letter) && length == 2 ? std::abs(number) % 100 : number, length, out);
    } else if (letter == 'M' || letter == 'E') {
      out.append(letter == 'M' ? spelled(kMonthNames, date.month, length)
                               : spelled(kDays, WeekDate::ofDays(wall.days).day, length));
    } else if (letter == 'a' || letter == 'G') {
      out.append(letter == 'a' ? kHalfDays[wall.hour() / 12] : kEras[date.year > 0]);
    } else if (letter == 'Z' && length < 3) {
      printOffset(wall.offset, length == 2, out);
    } else {
      out.append(letter == 'Z' ? time.zone.name() : time.zone.abbreviationAt(time.millis));
    }
  }
}

int64_t resolveLocalTime(int64_t local, const Zone& zone) {
  const auto instant = zone.instantOf(local);
  return instant ? *instant : local - zone.offsetAt(local - kDayMillis);
}

int64_t currentMillis() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()).time_since_epoch().count();
}

}  // namespace drover
