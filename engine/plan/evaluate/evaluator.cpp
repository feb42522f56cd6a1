#include "engine/plan/evaluate/evaluator.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "diagnostics/error.h"
#include "engine/plan/evaluate/operations.h"
#include "engine/plan/walk.h"

namespace drover {
namespace {

Column notKernel(std::span<const Column> arguments, size_t rows, Arena& arena) {
  bool* values = arena.allocate<bool>(rows);
  for (size_t row = 0; row < rows; ++row) values[row] = !arguments[0].as<bool>()[row];
  return {Kind::Boolean, values, arguments[0].nulls};
}

Column isNullKernel(std::span<const Column> arguments, size_t rows, Arena& arena) {
  bool* none = arena.allocate<bool>(rows);
  std::fill_n(none, rows, false);
  return {Kind::Boolean, arguments[0].nulls, none};
}

Constant scalarValue(const op::Scalar& scalar, const ScalarRows& all) {
  const auto& rows = all.at(scalar.relation.get());
  if (rows.size() > 1) {
    throw Error(Fault::Data, fmt::format("'{}' is used as a scalar, but has more than one row", scalar.relation->alias),
                {}, "to reach a field after a JOIN, write alias::field rather than alias.field");
  }
  return rows.empty() ? Constant() : rows[0][scalar.column];
}

// One value for all rows, found when it is first needed.
Kernel constantKernel(Kind kind, std::function<Constant()> find) {
  struct State {
    std::optional<Constant> value;
    Arena arena;
    Column column;
    size_t rows = 0;
  };
  return [kind, find, state = std::make_shared<State>()](std::span<const Column>, size_t rows, Arena&) {
    if (!state->value) state->value = find();
    if (rows > state->rows) {
      state->rows = std::max(rows, 2 * state->rows);
      state->column = Column::repeat(kind, state->value->value(), state->rows, state->arena);
    }
    return state->column;
  };
}

}  // namespace

// A list of instructions, each of which fills a slot from earlier ones.
class Evaluator::Program {
 public:
  Program(const std::vector<ExprPtr>& expressions, const Surroundings& surroundings, bool foldsConstants)
      : surroundings_(surroundings), foldsConstants_(foldsConstants) {
    for (const auto& expr : expressions) {
      results_.push_back(compile(expr));
      used_.merge(columnsUsed(expr));
    }
    output_.columns.resize(results_.size());
  }

  const Batch& run(const Batch& input, Arena& arena) {
    output_.rows = input.rows;
    if (input.rows == 0) {
      for (size_t i = 0; i < results_.size(); ++i) output_.columns[i] = Column::make(results_[i]->kind, 0, arena);
      return output_;
    }
    for (auto& [span, instruction] : instructions_) {
      try {
        instruction(input, arena);
      } catch (Error& error) {
        error.locate(span);
        throw;
      }
    }
    for (size_t i = 0; i < results_.size(); ++i) output_.columns[i] = *results_[i];
    return output_;
  }

  const Batch& run(const Batch& input, std::span<const uint32_t> rows, Arena& arena) {
    if (rows.size() == input.rows) return run(input, arena);
    selected_.rows = rows.size();
    selected_.columns.resize(input.columns.size());
    for (const size_t column : used_) selected_.columns[column] = input.columns[column].gather(rows, arena);
    return run(selected_, arena);
  }

  static Constant constant(const ExprPtr& expr, const Surroundings& surroundings) {
    Arena arena;
    return Constant(Program({expr}, surroundings, false).run({{}, 1}, arena).columns[0].value(0));
  }

 private:
  using Instruction = std::function<void(const Batch&, Arena&)>;

  Column* compile(const ExprPtr& expr) {
    const size_t place = known_.add(expr);
    if (place < slots_.size()) return &slots_[place];
    Column* slot = &slots_.emplace_back(expr->type.kind());
    const bool isFolded = foldsConstants_ && !expr->usesColumns && expr->repeatable;

    if (const auto* column = expr->as<op::ColumnAt>()) {
      add(*expr, [slot, index = column->index](const Batch& input, Arena&) { *slot = input.columns[index]; });
    } else if (const auto* given = expr->as<op::Literal>()) {
      call(*expr, slot, constantKernel(slot->kind, [value = given->value] { return value; }), {});
    } else if (isFolded) {
      call(*expr, slot, constantKernel(slot->kind, [expr, this] { return constant(expr, surroundings_); }), {});
    } else if (expr->as<op::And>() || expr->as<op::Or>() || expr->as<op::Choose>()) {
      callLazily(*expr, slot);
    } else if (const auto* field = expr->as<op::FieldAt>()) {
      readField(*expr, {field->index, expr->type, slot});
    } else if (const auto* order = expr->as<op::Take>() ? expr->arguments[0]->as<op::Order>() : nullptr) {
      call(*expr, slot, topKernel(*order, surroundings_), {expr->arguments[0]->arguments[0], expr->arguments[1]});
    } else {
      call(*expr, slot, kernelOf(*expr), expr->arguments);
    }
    return slot;
  }

  Kernel kernelOf(const Expr& expr) const {
    Context& context = surroundings_.context;
    const Type& first = expr.arguments.empty() ? expr.type : expr.arguments[0]->type;
    if (expr.as<op::Cast>()) {
      if (first != expr.type) return castKernel(first, expr.type, expr.span, context);
      return [](std::span<const Column> arguments, size_t, Arena&) { return arguments[0]; };
    }
    if (const auto* compute = expr.as<op::Compute>()) return arithmeticKernel(compute->operation, first.kind());
    if (const auto* compare = expr.as<op::Compare>()) return comparisonKernel(compare->comparison, first.kind());
    if (const auto* function = expr.as<op::Call>()) return function->binding->kernel(context);
    if (expr.as<op::Not>()) return notKernel;
    if (expr.as<op::IsNull>()) return isNullKernel;
    if (expr.as<op::Key>()) return keyKernel(first.kind());
    if (const auto* scalar = expr.as<op::Scalar>()) {
      return constantKernel(expr.type.kind(), [scalar, this] { return scalarValue(*scalar, *surroundings_.scalars); });
    }
    if (const auto* fail = expr.as<op::Fail>()) {
      return [fail](std::span<const Column>, size_t, Arena&) -> Column { throw Error(Fault::Data, fail->message); };
    }
    if (Kernel kernel = containerKernel(expr, context.settings.zone)) return kernel;
    return nestedKernel(expr, surroundings_);
  }

  void call(const Expr& expr, Column* slot, Kernel kernel, const std::vector<ExprPtr>& arguments) {
    std::vector<const Column*> sources;
    for (const auto& argument : arguments) sources.push_back(compile(argument));
    add(expr, [slot, sources, kernel = std::move(kernel), columns = std::vector<Column>(sources.size())](
                  const Batch& input, Arena& arena) mutable {
      for (size_t i = 0; i < sources.size(); ++i) columns[i] = *sources[i];
      *slot = kernel(columns, input.rows, arena);
    });
  }

  // The first argument is needed for every row. The others get it, and whatever else is known by now, as columns.
  void callLazily(const Expr& expr, Column* slot) {
    compile(expr.arguments[0]);
    ExprList given;
    Replacer overGiven([&](const ExprPtr& part) -> ExprPtr {
      if (part->as<op::Literal>()) return part;
      return part->as<op::ColumnAt>() || known_.find(part) ? given.column(part) : nullptr;
    });
    auto arguments = expr.arguments;
    for (auto& argument : arguments) argument = overGiven(argument);
    call(expr, slot, lazyKernel(expr, arguments, surroundings_), given.items());
  }

  // All fields of one tuple are read by the instruction of the first.
  void readField(const Expr& expr, FieldRequest request) {
    const Column* tuples = compile(expr.arguments[0]);
    auto& requests = fieldRequests_[tuples];
    if (requests.empty()) {
      add(expr, [this, tuples, &requests](const Batch& input, Arena& arena) {
        readFields(*tuples, input.rows, requests, surroundings_.context.settings.zone, arena);
      });
    }
    const auto place = std::ranges::upper_bound(requests, request.index, {}, &FieldRequest::index);
    requests.insert(place, std::move(request));
  }

  void add(const Expr& expr, Instruction instruction) { instructions_.emplace_back(expr.span, std::move(instruction)); }

  Surroundings surroundings_;
  bool foldsConstants_;
  ExprList known_;
  std::deque<Column> slots_;  // one for each of known_
  std::map<const Column*, std::vector<FieldRequest>> fieldRequests_;
  std::vector<std::pair<Span, Instruction>> instructions_;
  std::vector<const Column*> results_;
  std::set<size_t> used_;
  Batch selected_;
  Batch output_;
};

Evaluator::Evaluator(const std::vector<ExprPtr>& expressions, const Surroundings& surroundings)
    : program_(std::make_unique<Program>(expressions, surroundings, true)) {}
Evaluator::Evaluator(Evaluator&&) noexcept = default;
Evaluator::~Evaluator() = default;

const Batch& Evaluator::evaluate(const Batch& input, Arena& arena) { return program_->run(input, arena); }

const Batch& Evaluator::evaluate(const Batch& input, std::span<const uint32_t> rows, Arena& arena) {
  return program_->run(input, rows, arena);
}

Constant evaluateConstant(const ExprPtr& expr, const Surroundings& surroundings) {
  Arena arena;
  return Constant(Evaluator({expr}, surroundings).evaluate({{}, 1}, arena).columns[0].value(0));
}

std::span<uint32_t> rowsWhere(const Column& condition, size_t rows, Arena& arena) {
  auto* selected = arena.allocate<uint32_t>(rows + 1);
  size_t count = 0;
  for (uint32_t row = 0; row < rows; ++row) {
    selected[count] = row;
    count += static_cast<size_t>(condition.as<uint8_t>()[row] != 0) & static_cast<size_t>(!condition.nulls[row]);
  }
  return {selected, count};
}

}  // namespace drover
