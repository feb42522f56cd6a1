// The nested operators. The members of all bags of a batch are laid out as one column, so that their expressions are
// computed as any others are.
#include <algorithm>
#include <numeric>

#include "diagnostics/error.h"
#include "engine/plan/evaluate/operations.h"
#include "engine/plan/evaluate/row_order.h"

namespace drover {
namespace {

class BagMembers {
 public:
  const Batch& spread(const Column& bags, size_t rows, Arena& arena) {
    tuples_.clear();
    starts_.clear();
    for (size_t row = 0; row < rows; ++row) {
      starts_.push_back(tuples_.size());
      for (const Value member : Members(bags.texts()[row])) tuples_.push_back(member.bytes());
    }
    starts_.push_back(tuples_.size());
    bool* nulls = arena.allocate<bool>(tuples_.size());
    std::fill_n(nulls, tuples_.size(), false);
    batch_ = {{{Kind::Tuple, tuples_.data(), nulls}}, tuples_.size()};
    return batch_;
  }

  std::string_view tuple(uint32_t member) const { return tuples_[member]; }

  // A bag for each row, written by `fill` from the numbers of that row's members.
  template <class Fill>
  Column regroup(Arena& arena, Fill fill) {
    const size_t rows = starts_.size() - 1;
    const Column bags = Column::uninitialised(Kind::Bag, rows, arena);
    numbers_.resize(tuples_.size());
    std::iota(numbers_.begin(), numbers_.end(), 0);
    ValueWriter writer(arena);
    for (size_t row = 0; row < rows; ++row) {
      fill(row, std::span(numbers_).subspan(starts_[row], starts_[row + 1] - starts_[row]), writer);
      checkSize(writer);
      bags.set(row, writer.finish());
    }
    return bags;
  }

  static void checkSize(const ValueWriter& bag) {
    if (bag.size() > kLargestBag) throw Error(Fault::Data, "a bag has grown past the limit of 2 GB");
  }

 private:
  std::vector<std::string_view> tuples_;
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> numbers_;
  Batch batch_;
};

struct Nested {
  Evaluator evaluator;
  BagMembers members;

  const Batch& evaluate(const Column& bags, size_t rows, Arena& arena) {
    return evaluator.evaluate(members.spread(bags, rows, arena), arena);
  }
};

std::shared_ptr<Nested> nest(const std::vector<ExprPtr>& expressions, const Surroundings& surroundings) {
  return std::make_shared<Nested>(Evaluator(expressions, surroundings));
}

Kernel eachKernel(const op::Each& each, const Surroundings& surroundings) {
  return [&each, nested = nest({each.body}, surroundings)](std::span<const Column> bags, size_t rows, Arena& arena) {
    const Column made = nested->evaluate(bags[0], rows, arena).columns[0];
    Column result = nested->members.regroup(arena, [&](size_t, std::span<uint32_t> members, ValueWriter& writer) {
      for (const uint32_t member : members) {
        if (made.kind == Kind::Bag) {
          writer.append(made.texts()[member]);
        } else {
          writer.put(Kind::Tuple, made.texts()[member]);
        }
      }
    });
    if (each.keepsNull) result.nulls = bags[0].nulls;
    return result;
  };
}

Kernel whereKernel(const op::Where& where, const Surroundings& surroundings) {
  return [nested = nest({where.condition}, surroundings)](std::span<const Column> bags, size_t rows, Arena& arena) {
    const Column holds = nested->evaluate(bags[0], rows, arena).columns[0];
    return nested->members.regroup(arena, [&](size_t, std::span<uint32_t> members, ValueWriter& writer) {
      for (const uint32_t member : members) {
        if (!holds.nulls[member] && holds.as<bool>()[member]) writer.put(Kind::Tuple, nested->members.tuple(member));
      }
    });
  };
}

size_t countAt(const Column& counts, size_t row) {
  if (counts.nulls[row]) throw Error(Fault::Data, "the count of a LIMIT is null");
  return std::max<int64_t>(counts.as<int64_t>()[row], 0);
}

// Sorts each bag. With a second argument it keeps that many members; with `unique`, one of each run of equal keys.
Kernel sortingKernel(const std::vector<SortKey>& keys, bool unique, const Surroundings& surroundings) {
  std::vector<ExprPtr> values;
  for (const auto& key : keys) values.push_back(keyOf(key.value));
  return [=, nested = nest(values, surroundings)](std::span<const Column> arguments, size_t rows, Arena& arena) {
    const Batch& columns = nested->evaluate(arguments[0], rows, arena);
    RowOrder order;
    for (size_t i = 0; i < keys.size(); ++i) order.addKey(columns.columns[i], keys[i].descending);
    return nested->members.regroup(arena, [&](size_t row, std::span<uint32_t> members, ValueWriter& writer) {
      const size_t kept = arguments.size() > 1 ? std::min(countAt(arguments[1], row), members.size()) : members.size();
      order.sort(members, kept);
      for (size_t i = 0; i < kept; ++i) {
        if (unique && i > 0 && order.compare(members[i - 1], members[i]) == 0) continue;
        writer.put(Kind::Tuple, nested->members.tuple(members[i]));
      }
    });
  };
}

Column take(std::span<const Column> arguments, size_t rows, Arena& arena) {
  const Column bags = Column::uninitialised(Kind::Bag, rows, arena);
  for (size_t row = 0; row < rows; ++row) {
    const std::string_view bag = arguments[0].texts()[row];
    Members members(bag);
    members.skip(countAt(arguments[1], row));
    bags.set(row, bag.substr(0, bag.size() - members.rest().size()));
  }
  return bags;
}

// Writes `prefix` joined with each combination of the remaining factors' tuples.
void multiply(std::span<const Column> factors, size_t row, std::string& prefix, ValueWriter& writer) {
  if (factors.empty()) {
    writer.put(Kind::Tuple, prefix);
    return BagMembers::checkSize(writer);
  }
  const auto with = [&, length = prefix.size()](std::string_view tuple) {
    prefix += tuple;
    multiply(factors.subspan(1), row, prefix, writer);
    prefix.resize(length);
  };
  if (factors[0].kind == Kind::Tuple) return with(factors[0].texts()[row]);
  for (const Value member : Members(factors[0].texts()[row])) with(member.bytes());
}

Column product(std::span<const Column> factors, size_t rows, Arena& arena) {
  const Column bags = Column::uninitialised(Kind::Bag, rows, arena);
  ValueWriter writer(arena);
  std::string prefix;
  for (size_t row = 0; row < rows; ++row) {
    multiply(factors, row, prefix, writer);
    bags.set(row, writer.finish());
  }
  return bags;
}

}  // namespace

Kernel nestedKernel(const Expr& expr, const Surroundings& surroundings) {
  if (const auto* each = expr.as<op::Each>()) return eachKernel(*each, surroundings);
  if (const auto* where = expr.as<op::Where>()) return whereKernel(*where, surroundings);
  if (const auto* order = expr.as<op::Order>()) return topKernel(*order, surroundings);
  if (expr.as<op::Unique>()) return sortingKernel({{columnAt(0, expr.type.member())}}, true, surroundings);
  return expr.as<op::Take>() ? take : product;
}

Kernel topKernel(const op::Order& order, const Surroundings& surroundings) {
  return sortingKernel(order.keys, false, surroundings);
}

}  // namespace drover
