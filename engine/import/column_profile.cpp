#include "engine/import/column_profile.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnostics/error.h"
#include "engine/import/spellings.h"
#include "engine/values/text.h"

namespace drover::importing {
namespace {

using Hive = HiveType::Kind;

constexpr std::array kMarks{'.', ','};
constexpr int kDoubleDigits = 17, kDecimalDigits = 38;
constexpr uint64_t kPlainlyText = 1000;  // so many misfits, and no more need be counted

bool isNumeric(const HiveType& type) { return type.kind >= Hive::TinyInt && type.kind <= Hive::Decimal; }
bool isTemporal(const HiveType& type) { return type.kind == Hive::Date || type.kind == Hive::Timestamp; }

// One more than a bigint surely holds, if it does not hold this one.
int digitsNeeded(const Number& number) {
  return number.wholeDigits == 19 && !number.grouped && number.whole <= "9223372036854775807" ? 18 : number.wholeDigits;
}

}  // namespace

std::optional<std::string> ColumnReading::respell(std::string_view text) const {
  if (type.kind == Hive::String || type.kind == Hive::Binary) return std::string(text);
  text = trimmed(text);
  if (text.empty() || meansMissing(text)) return std::nullopt;
  if (type.kind == Hive::Boolean) return lowerCase(text);
  if (const auto number = isNumeric(type) ? readNumber(text, decimalMark) : std::nullopt) return number->text();
  if (const auto moment = isTemporal(type) ? readMoment(text, dateOrder) : std::nullopt) {
    return moment->text(type.kind == Hive::Timestamp || moment->seconds.value_or(0) != 0);
  }
  return std::string(text);
}

void ColumnProfile::Examples::add(std::string_view value, const Record& record) {
  if (count++ > 0) return;
  place = record.place();
  text = quoteExcerpt(value);
}

void ColumnProfile::add(std::string_view raw, const Record& record) {
  const std::string_view text = trimmed(raw);
  if (text.empty()) return;
  if (!isDigit(text.front()) && meansMissing(text)) return missing_.add(text, record);
  ++values_;
  untidy_ |= text != raw;
  if (notBoolean_.count == 0) {
    if (!isBoolean(text)) notBoolean_.add(text, record);
    untidy_ |= notBoolean_.count == 0 && text != "true" && text != "false";
  }
  const auto isOpen = [](const Candidate& candidate) { return candidate.misfits.count < kPlainlyText; };
  if (std::ranges::any_of(numbers_, isOpen)) addNumber(text, record);
  if (std::ranges::any_of(moments_, isOpen)) addMoment(text, record);
}

void ColumnProfile::addNumber(std::string_view text, const Record& record) {
  std::optional<Number> number;
  const bool hasMark = std::ranges::any_of(text, [](char c) { return c == '.' || c == ','; });
  for (size_t i = 0; i < kMarks.size(); ++i) {
    Candidate& candidate = numbers_[i];
    if (i == 0 || hasMark) number = readNumber(text, kMarks[i]);
    if (!number) {
      candidate.misfits.add(text, record);
      continue;
    }
    if (hasMark) candidate.telling.add(text, record);
    candidate.fits += number->wholeDigits > 0 || !number->fraction.empty();  // "inf" alone makes no numbers
    candidate.respelled |= number->respelled;
    candidate.fractions |= !number->fraction.empty();
    candidate.exponents |= !number->exponent.empty();
    candidate.wholeDigits = std::max(candidate.wholeDigits, digitsNeeded(*number));
    candidate.fractionDigits = std::max<int>(candidate.fractionDigits, number->fraction.size());
    const size_t zeros =
        number->whole == "0" ? 1 + std::min(number->fraction.find_first_not_of('0'), number->fraction.size()) : 0;
    candidate.digits = std::max<int>(candidate.digits, number->wholeDigits + number->fraction.size() - zeros);
  }
}

void ColumnProfile::addMoment(std::string_view text, const Record& record) {
  const auto dayFirst = readMoment(text, DateOrder::DayFirst);
  const std::array readings{dayFirst,
                            dayFirst && !dayFirst->dependsOnOrder ? dayFirst : readMoment(text, DateOrder::MonthFirst)};
  for (size_t i = 0; i < readings.size(); ++i) {
    Candidate& candidate = moments_[i];
    const auto& moment = readings[i];
    if (!moment) {
      candidate.misfits.add(text, record);
      continue;
    }
    if (!readings[1 - i] || readings[1 - i]->days != moment->days) candidate.telling.add(text, record);
    ++candidate.fits;
    candidate.respelled |= moment->respelled;
    (moment->seconds ? candidate.fractions : candidate.wholeDays) = true;
  }
}

Conventions ColumnProfile::evidence() const {
  Conventions proven;
  for (size_t i = 0; i < 2; ++i) {
    if (numbers_[i].holds() && numbers_[i].fractions && !numbers_[1 - i].holds()) proven.decimalMark = kMarks[i];
    if (moments_[i].holds() && !moments_[1 - i].holds()) proven.dateOrder = static_cast<DateOrder>(i);
  }
  return proven;
}

std::optional<ColumnReading> ColumnProfile::asNumbers(const std::string& name, const Conventions& conventions) const {
  const auto& [point, comma] = numbers_;
  auto mark = conventions.decimalMark ? conventions.decimalMark : evidence().decimalMark;
  if (!mark && point.holds() && comma.holds() && point.telling.count > 0) {
    throw Error(Fault::Definition,
                fmt::format("{}: {} in column '{}' may have a decimal mark, or a mark between thousands",
                            point.telling.place, point.telling.text, name),
                {}, "say which with --decimal-point or --decimal-comma");
  }
  const Candidate& chosen = mark == ',' ? comma : point;
  if (!chosen.holds()) return std::nullopt;

  HiveType type{Hive::Double};
  if (!chosen.fractions && !chosen.exponents) {
    if (chosen.wholeDigits > 18) return std::nullopt;  // such long ones are identifiers
    type = {Hive::BigInt};
  } else if (const int precision = std::max(chosen.wholeDigits, 1) + chosen.fractionDigits + (chosen.wholeDigits == 18);
             chosen.digits > kDoubleDigits && !chosen.exponents && precision <= kDecimalDigits) {
    type = {Hive::Decimal, precision, chosen.fractionDigits};
  }
  return ColumnReading{.type = type, .decimalMark = mark.value_or('.'), .respells = chosen.respelled};
}

std::optional<ColumnReading> ColumnProfile::asMoments(const std::string& name, const Conventions& conventions) const {
  const auto order = conventions.dateOrder ? conventions.dateOrder : evidence().dateOrder;
  if (const Examples& telling = moments_[0].telling; !order && moments_[0].holds() && telling.count > 0) {
    throw Error(Fault::Definition,
                fmt::format("{}: the date {} in column '{}' may have its day or its month first", telling.place,
                            telling.text, name),
                {}, "say which with --day-first or --month-first");
  }
  const Candidate& chosen = moments_[order == DateOrder::MonthFirst];
  if (!chosen.holds()) return std::nullopt;
  return ColumnReading{.type = {chosen.fractions ? Hive::Timestamp : Hive::Date},
                       .dateOrder = order.value_or(DateOrder::DayFirst),
                       .respells = chosen.respelled || (chosen.fractions && chosen.wholeDays)};
}

const ColumnProfile::Examples& ColumnProfile::misfitsOf(const HiveType& type, const Conventions& conventions) const {
  if (type.kind == Hive::Boolean) return notBoolean_;
  const auto& candidates = isNumeric(type) ? numbers_ : moments_;
  if (isNumeric(type) && conventions.decimalMark) return candidates[conventions.decimalMark == ','].misfits;
  if (isTemporal(type) && conventions.dateOrder)
    return candidates[conventions.dateOrder == DateOrder::MonthFirst].misfits;
  return candidates[candidates[1].misfits.count < candidates[0].misfits.count].misfits;
}

ColumnReading ColumnProfile::decide(const std::string& name, const std::optional<HiveType>& wanted,
                                    const Conventions& conventions, std::vector<std::string>& notes) const {
  if (wanted && wanted->kind != Hive::Boolean && !isNumeric(*wanted) && !isTemporal(*wanted)) return {*wanted};

  std::optional<ColumnReading> reading;
  if (values_ > 0 && notBoolean_.count == 0) reading = {{Hive::Boolean}};
  if (!reading && (!wanted || isNumeric(*wanted))) reading = asNumbers(name, conventions);
  if (!reading && (!wanted || isTemporal(*wanted))) reading = asMoments(name, conventions);
  if (wanted) {
    if (const Examples& misfits = misfitsOf(*wanted, conventions); misfits.count > 0) {
      throw Error(Fault::Data,
                  fmt::format("{}: {} in column '{}' is no {}", misfits.place, misfits.text, name, wanted->text()));
    }
    if (!reading) reading.emplace();
    reading->respells |= isTemporal(*wanted) && reading->type != *wanted;
    reading->type = *wanted;
  }
  if (reading) {
    reading->respells |= missing_.count > 0 || untidy_;
    if (missing_.count > 0) {
      notes.push_back(fmt::format("{}: {} in column '{}' is read as null ({} in all)", missing_.place, missing_.text,
                                  name, missing_.count));
    }
    return *reading;
  }

  for (const auto& [kind, noun] : {std::pair(Hive::Double, "number"), std::pair(Hive::Date, "date")}) {
    const Examples& misfits = misfitsOf({kind}, conventions);
    if (misfits.count == 0 || misfits.count >= kPlainlyText || 2 * misfits.count > values_) continue;
    const bool isCode = misfits.text.starts_with("'0") && kind == Hive::Double;
    notes.push_back(fmt::format("{}: column '{}' is kept as text, because {} {}", misfits.place, name, misfits.text,
                                isCode ? "has a leading zero" : fmt::format("is no {}", noun)));
  }
  return {};
}

}  // namespace drover::importing
