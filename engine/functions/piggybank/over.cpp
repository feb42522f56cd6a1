#include "engine/functions/piggybank/over.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/functions/support/bags.h"
#include "engine/functions/support/cached.h"
#include "engine/functions/support/fold.h"
#include "engine/values/cast.h"
#include "engine/values/compare.h"
#include "engine/values/number_text.h"
#include "engine/values/schema_text.h"

namespace drover {
namespace {

constexpr size_t kFirstExtra = 4;  // the arguments from here on belong to the window function

enum class Operation {
  Fold,
  RowNumber,
  FirstValue,
  LastValue,
  Lead,
  Lag,
  Rank,
  DenseRank,
  Ntile,
  PercentRank,
  CumeDist
};

struct WindowFunction {
  explicit WindowFunction(std::string_view spelling) {
    static constexpr std::string_view kOperations[] = {"count", "row_number",   "first_value", "last_value",
                                                       "lead",  "lag",          "rank",        "dense_rank",
                                                       "ntile", "percent_rank", "cume_dist"};
    static constexpr std::pair<std::string_view, Aggregate> kAggregates[] = {
        {"sum", Aggregate::Sum}, {"avg", Aggregate::Average}, {"min", Aggregate::Min}, {"max", Aggregate::Max}};
    const std::string name = lowerCase(spelling);
    if (const auto* found = std::ranges::find(kOperations, name); found != std::end(kOperations)) {
      operation = static_cast<Operation>(found - std::begin(kOperations));
      return;
    }
    for (const auto& [stem, candidate] : kAggregates) {
      for (kind = Kind::Int; kind <= Kind::DateTime; kind = static_cast<Kind>(static_cast<int>(kind) + 1)) {
        const bool fits =
            isNumber(kind) || kind == Kind::Bytes || candidate == Aggregate::Min || candidate == Aggregate::Max;
        aggregate = candidate;
        if (fits && name == fmt::format("{}({})", stem, Type(kind).describe())) return;
      }
    }
    failCall(fmt::format("unknown window function {}", quoteExcerpt(spelling)),
             "an aggregate names its type, as in 'sum(int)'");
  }

  Operation operation = Operation::Fold;
  Aggregate aggregate = Aggregate::Count;
  Kind kind = Kind::Long;
};

// One call: a result for each tuple of the bag.
class Window {
 public:
  explicit Window(Row& row)
      : row_(row),
        tuples_(listMembers(row.members(0))),
        size_(std::ssize(tuples_)),
        results_(size_),
        before_(whole(2, -1)),
        after_(whole(3, 0)) {}

  const std::vector<Value>& compute(const WindowFunction& function) {
    switch (function.operation) {
      case Operation::Fold: fold(function); break;
      case Operation::Rank:
      case Operation::DenseRank:
      case Operation::PercentRank:
      case Operation::CumeDist: rank(function.operation); break;
      default:
        for (int64_t i = 0; i < size_; ++i) results_[i] = pick(function.operation, i);
    }
    return results_;
  }

 private:
  int64_t whole(size_t argument, int64_t otherwise) const {
    return argument < row_.size() ? truncateTo<int32_t>(requireNumber(row_.value(argument))) : otherwise;
  }
  int64_t start(int64_t i) const { return before_ == -1 ? 0 : i - before_; }
  int64_t end(int64_t i) const { return after_ == -1 ? size_ : std::min(i + after_ + 1, size_); }
  Value valueAt(int64_t i, Value otherwise = {}) const {
    return i >= 0 && i < size_ ? firstField(tuples_[i]) : otherwise;
  }

  Value pick(Operation operation, int64_t i) const {
    const Value otherwise = kFirstExtra + 1 < row_.size() ? row_.value(kFirstExtra + 1) : Value();
    switch (operation) {
      case Operation::FirstValue: return valueAt(start(i));
      case Operation::LastValue: return valueAt(end(i) - 1);
      case Operation::Lead: return valueAt(i + whole(kFirstExtra, 1), otherwise);
      case Operation::Lag: return valueAt(i - whole(kFirstExtra, 1), otherwise);
      case Operation::Ntile:
        if (whole(kFirstExtra, 0) < 1) failCall("'ntile' needs a number of buckets as the fifth argument");
        return Value(static_cast<int32_t>(i * std::min(whole(kFirstExtra, 0), size_) / size_ + 1));
      default: return Value(static_cast<int32_t>(i + 1));
    }
  }

  // A frame that only grows is extended, so running totals take linear time in either direction.
  void fold(const WindowFunction& function) {
    const Fold empty(function.aggregate, function.kind);
    Fold running = empty;
    const bool backwards = before_ != -1 && after_ == -1;
    int64_t from = backwards ? size_ : 0, to = from;
    for (int64_t step = 0; step < size_; ++step) {
      const int64_t i = backwards ? size_ - 1 - step : step, first = std::max<int64_t>(start(i), 0);
      if (!backwards && first > from) {
        running = empty;
        from = to = first;
        if (step % kBatchRows == 0) row_.context.checkCancelled();
      }
      while (from > first) running.add(valueAt(--from), row_.arena);
      while (to < end(i)) running.add(valueAt(to++), row_.arena);
      results_[i] = running.result(row_.arena);
    }
  }

  bool arePeers(Value a, Value b) const {
    for (size_t argument = kFirstExtra; argument < row_.size(); ++argument) {
      const size_t field = whole(argument, 0);
      if (compareValues(a.members().at(field), b.members().at(field)) != 0) return false;
    }
    return row_.size() > kFirstExtra;
  }

  void rank(Operation operation) {
    if (row_.size() <= kFirstExtra && operation != Operation::CumeDist) {
      failCall("a rank needs the positions of the ordering fields, from the fifth argument on");
    }
    for (int32_t first = 0, dense = 1; first < size_; ++dense) {
      int32_t next = first + 1;
      while (next < size_ && arePeers(tuples_[first], tuples_[next])) ++next;
      const Value result = operation == Operation::Rank        ? Value(first + 1)
                           : operation == Operation::DenseRank ? Value(dense)
                           : operation == Operation::CumeDist  ? Value(static_cast<double>(next) / size_)
                                                               : Value(static_cast<double>(first) / (size_ - 1));
      while (first < next) results_[first++] = result;
    }
  }

  Row& row_;
  std::vector<Value> tuples_;
  int64_t size_;
  std::vector<Value> results_;
  int64_t before_, after_;
};

}  // namespace

RowFunction bindOver(const Call& call) {
  Field result;
  if (!call.options().empty()) {
    const std::string& declared = call.options()[0];
    if (trimmed(declared).empty()) failCall("its DEFINE names no type");
    result = equalsIgnoringCase(declared, "true") ? Field{{}, call.type(0).member().fieldType(0)}
                                                  : parseSchema(declared).fields().at(0);
    if (result.name.empty()) result.name = "result";
  }
  call.returns(bagOf({result}));
  return [function = CompiledArgument<WindowFunction>(call, 1), type = result.type](Row& row) mutable {
    Window window(row);
    for (const Value value : window.compute(function(row)))
      putTuple(row.out, {castValue(value, type, row.zone(), row.arena)});
    return row.out.finish();
  };
}

}  // namespace drover
