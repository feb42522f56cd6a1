#include "engine/import/spellings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/values/calendar.h"
#include "system/ascii.h"

namespace drover::importing {
namespace {

constexpr int kDaySeconds = 86400;
constexpr int kPhoneDigits = 7;

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view takeWhile(std::string_view& text, bool (*fits)(char)) {
  const std::string_view run = text.substr(0, std::ranges::find_if_not(text, fits) - text.begin());
  text.remove_prefix(run.size());
  return run;
}

std::string_view takeDigits(std::string_view& text) { return takeWhile(text, isDigit); }

bool isOneOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return equalsIgnoringCase(text, word); });
}

// The marks are the other of point and comma, an apostrophe, and the two no-break spaces.
bool takeGroups(std::string_view& text, char decimalMark, Number& number) {
  for (const std::string_view mark : {decimalMark == '.' ? "," : ".", "'", "\xC2\xA0", "\xE2\x80\xAF"}) {
    if (!text.starts_with(mark)) continue;
    if (number.wholeDigits == 0 || number.wholeDigits > 3 || number.whole == "0") return false;
    for (; take(text, mark); number.wholeDigits += 3) {
      if (takeDigits(text).size() != 3) return false;
    }
    number.whole = {number.whole.data(), text.data()};
    number.grouped = true;
    break;
  }
  return true;
}

// Up to `most` digits, and at least `least`.
std::optional<int> takeInteger(std::string_view& text, size_t least, size_t most) {
  const std::string_view digits = takeDigits(text);
  if (digits.size() < least || digits.size() > most) return std::nullopt;
  int value = 0;
  for (const char c : digits) value = 10 * value + (c - '0');
  return value;
}

std::optional<int> takeMonthName(std::string_view& text) {
  constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                     "may",       "june",     "july",     "august",
                                                     "september", "october",  "november", "december"};
  const std::string_view name = takeWhile(text, isLetter);
  for (size_t i = 0; i < kMonths.size() && name.size() >= 3; ++i) {
    if (equalsIgnoringCase(name, kMonths[i].substr(0, name.size()))) return i + 1;
  }
  return std::nullopt;
}

bool takeDate(std::string_view& text, DateOrder order, Moment& moment) {
  const size_t size = text.size();
  const bool monthNamedFirst = isLetter(text.front());
  const auto first = monthNamedFirst ? takeMonthName(text) : takeInteger(text, 1, 4);
  const bool yearFirst = !monthNamedFirst && size - text.size() == 4;
  if (!first || text.size() < 2 || !std::string_view("-/. ").contains(text.front())) return false;
  const char mark = text.front();
  text.remove_prefix(1);
  const bool monthNamed = !monthNamedFirst && isLetter(text.front());
  const auto second = monthNamed ? takeMonthName(text) : takeInteger(text, 1, 2);
  if (monthNamedFirst) take(text, ",");
  if (!second || !take(text, {&mark, 1}) || (mark == ' ' && !monthNamed && !monthNamedFirst)) return false;
  const auto third = yearFirst ? takeInteger(text, 1, 2) : takeInteger(text, 4, 4);
  if (!third) return false;

  moment.dependsOnOrder = !yearFirst && !monthNamed && !monthNamedFirst && mark != '.';
  moment.respelled = !yearFirst || mark != '-' || size - text.size() != 10 || monthNamed;
  const bool monthFirst = monthNamedFirst || (moment.dependsOnOrder && order == DateOrder::MonthFirst);
  const CivilDate date = yearFirst    ? CivilDate{*first, *second, *third}
                         : monthFirst ? CivilDate{*third, *first, *second}
                                      : CivilDate{*third, *second, *first};
  if (date.year < 1 || date.month < 1 || date.month > 12 || date.day < 1 ||
      date.day > daysInMonth(date.year, date.month))
    return false;
  moment.days = date.days();
  return true;
}

bool takeTime(std::string_view& text, Moment& moment) {
  const size_t size = text.size();
  auto hour = takeInteger(text, 1, 2);
  const auto minute = take(text, ":") ? takeInteger(text, 2, 2) : std::nullopt;
  const auto second = take(text, ":") ? takeInteger(text, 2, 2) : 0;
  if (!hour || !minute || !second || *hour > 23 || *minute > 59 || *second > 59) return false;
  moment.respelled |= size - text.size() != 8;
  if (take(text, ".") && (moment.fraction = takeDigits(text)).empty()) return false;
  moment.respelled |= !text.empty();

  take(text, " ");
  if (isOneOf(text.substr(0, 2), {"am", "pm"})) {
    if (*hour < 1 || *hour > 12) return false;
    hour = *hour % 12 + (lowerCase(text.front()) == 'p' ? 12 : 0);
    text = trimmed(text.substr(2));
  }
  const auto offset = text.empty() || take(text, "UTC") ? 0 : takeOffset(text);
  if (!offset) return false;
  const int64_t seconds = *hour * 3600 + *minute * 60 + *second - *offset / kSecondMillis;
  moment.days += floorDivide(seconds, kDaySeconds);
  moment.seconds = floorModulo(seconds, kDaySeconds);
  return true;
}

}  // namespace

bool meansMissing(std::string_view text) {
  return isOneOf(text,
                 {"null", "\\N", "na", "n/a", "none", "-", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"});
}

bool isBoolean(std::string_view text) { return isOneOf(text, {"true", "false"}); }

std::string Number::text() const {
  std::string out = negative ? "-" : "";
  std::ranges::copy_if(whole, std::back_inserter(out), isDigit);
  if (!fraction.empty()) out += whole.empty() ? "0." : ".";
  return out.append(fraction).append(exponent);
}

std::optional<Number> readNumber(std::string_view text, char decimalMark) {
  Number number;
  const bool plus = take(text, "+");
  if (plus || take(text, "-")) {
    number.negative = !plus;
  } else if (take(text, "\xE2\x88\x92")) {
    number.negative = number.respelled = true;
  } else if (text.starts_with('(') ? text.ends_with(')') : text.ends_with('-')) {
    take(text, "(");
    text.remove_suffix(1);
    number.negative = number.respelled = true;
  }
  if (text.empty()) return std::nullopt;
  if (isLetter(text.front())) {
    if (!isOneOf(text, {"nan", "inf", "infinity"})) return std::nullopt;
    number.exponent = lowerCase(text.front()) == 'n' ? "NaN" : "Infinity";
    number.respelled |= plus || text != number.exponent;
    return number;
  }

  number.whole = takeDigits(text);
  number.wholeDigits = number.whole.size();
  if (number.wholeDigits > 1 && number.whole.front() == '0') return std::nullopt;
  if (!text.empty() && !takeGroups(text, decimalMark, number)) return std::nullopt;
  if (take(text, {&decimalMark, 1}) && (number.fraction = takeDigits(text)).empty()) return std::nullopt;
  if (number.whole.empty() && number.fraction.empty()) return std::nullopt;
  if (!text.empty()) {
    number.exponent = text;
    if (!take(text, "e") && !take(text, "E")) return std::nullopt;
    if (!take(text, "+")) take(text, "-");
    if (takeInteger(text, 1, 3).value_or(999) > 300 || !text.empty()) return std::nullopt;
  }
  if (plus && number.isInteger() && number.wholeDigits >= kPhoneDigits) return std::nullopt;
  number.respelled |=
      plus || number.grouped || number.whole.empty() || (decimalMark != '.' && !number.fraction.empty());
  return number;
}

std::string Moment::text(bool withTime) const {
  const CivilDate date = CivilDate::ofDays(days);
  std::string out = fmt::format("{:04}-{:02}-{:02}", date.year, date.month, date.day);
  if (!withTime) return out;
  const int time = seconds.value_or(0);
  out += fmt::format(" {:02}:{:02}:{:02}", time / 3600, time / 60 % 60, time % 60);
  return fraction.empty() ? out : out.append(".").append(fraction);
}

std::optional<Moment> readMoment(std::string_view text, DateOrder order) {
  Moment moment;
  if (text.size() < 8 || !takeDate(text, order, moment)) return std::nullopt;
  if (text.empty()) return moment;
  moment.respelled |= text.front() != ' ';
  if ((!take(text, "T") && !take(text, " ") && !take(text, ", ")) || !takeTime(text, moment)) return std::nullopt;
  return text.empty() ? std::optional(moment) : std::nullopt;
}

}  // namespace drover::importing
