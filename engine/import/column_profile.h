// Finds a column's type from all of its values, and respells them as tables hold that type.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/import/import.h"
#include "engine/import/records.h"

namespace drover::importing {

// How a file spells its numbers and dates, as far as is known.
struct Conventions {
  std::optional<char> decimalMark;
  std::optional<DateOrder> dateOrder;
};

struct ColumnReading {
  HiveType type;
  char decimalMark = '.';
  DateOrder dateOrder = DateOrder::DayFirst;
  bool respells = false;

  // Nothing for null. Text that is not of the type stays as it is.
  std::optional<std::string> respell(std::string_view text) const;
};

class ColumnProfile {
 public:
  void add(std::string_view text, const Record& record);
  bool isEmpty() const { return values_ == 0 && missing_.count == 0; }
  bool hasCommas() const { return numbers_[0].telling.text.contains(','); }  // in what may be numbers

  // What this column proves, by having values that read in one way only.
  Conventions evidence() const;

  // With `wanted`, a value of another type is an error. So is a column that reads in two ways.
  ColumnReading decide(const std::string& name, const std::optional<HiveType>& wanted, const Conventions& conventions,
                       std::vector<std::string>& notes) const;

 private:
  // Values of some sort, and the first of them.
  struct Examples {
    uint64_t count = 0;
    std::string place;
    std::string text;

    void add(std::string_view value, const Record& record);
  };

  // The column as numbers with one decimal mark, or as dates in one order.
  struct Candidate {
    Examples misfits;
    Examples telling;  // values that would mean something else, or nothing, to the other candidate
    uint64_t fits = 0;
    bool respelled = false;
    bool fractions = false;  // or times
    bool exponents = false;
    bool wholeDays = false;
    int wholeDigits = 0;
    int fractionDigits = 0;
    int digits = 0;

    bool holds() const { return fits > 0 && misfits.count == 0; }
  };

  void addNumber(std::string_view text, const Record& record);
  void addMoment(std::string_view text, const Record& record);
  std::optional<ColumnReading> asNumbers(const std::string& name, const Conventions& conventions) const;
  std::optional<ColumnReading> asMoments(const std::string& name, const Conventions& conventions) const;
  const Examples& misfitsOf(const HiveType& type, const Conventions& conventions) const;

  uint64_t values_ = 0;
  Examples missing_;
  Examples notBoolean_;
  bool untidy_ = false;               // a value has spaces around it, or is a boolean with capitals
  std::array<Candidate, 2> numbers_;  // with a point, and with a comma
  std::array<Candidate, 2> moments_;  // by DateOrder
};

}  // namespace drover::importing
