// The aggregates of a run of values.
#pragma once

#include <string>

#include "engine/functions/function.h"

namespace drover {

// A bytearray as the double that aggregates take it for. A word fails the job.
Value strictDouble(Value value);

class Fold {
 public:
  // Values of other kinds than `kind` are converted to it; for a bytearray that is double.
  Fold(Aggregate aggregate, Kind kind) : aggregate_(aggregate), kind_(isByteArray(kind) ? Kind::Double : kind) {}

  Kind resultKind() const;

  void add(Value value, Arena& arena);  // skips a null
  void addFirstFields(Members bag, Arena& arena);
  Value result(Arena& arena) const;

 private:
  Aggregate aggregate_;
  Kind kind_;
  int64_t count_ = 0;
  uint64_t wholeSum_ = 0;
  double realSum_ = 0;
  std::string bigSum_;
  Value best_;
};

}  // namespace drover
