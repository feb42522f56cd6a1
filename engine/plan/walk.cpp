#include "engine/plan/walk.h"

#include <algorithm>
#include <unordered_set>

namespace drover {
namespace {

void forEachNested(Operation& operation, const std::function<void(ExprPtr&)>& visit) {
  if (auto* each = std::get_if<op::Each>(&operation)) visit(each->body);
  if (auto* where = std::get_if<op::Where>(&operation)) visit(where->condition);
  if (auto* order = std::get_if<op::Order>(&operation)) {
    for (auto& key : order->keys) visit(key.value);
  }
}

bool hasNested(const Expr& expr) { return expr.as<op::Each>() || expr.as<op::Where>() || expr.as<op::Order>(); }

// The field itself, where the tuple is made on the spot and the field's place in it is known.
ExprPtr knownField(const Expr& access, const Expr& tuple) {
  const auto* field = access.as<op::FieldAt>();
  const auto* made = tuple.as<op::MakeTuple>();
  if (!field || !made) return nullptr;
  const size_t fixed = std::ranges::find(made->spread, true) - made->spread.begin();
  if (fixed < made->spread.size() && field->index >= fixed) {
    if (fixed + 1 != tuple.arguments.size()) return nullptr;
    return withArguments(makeExpr(op::FieldAt{field->index - fixed}, access.type, {}, access.span),
                         {tuple.arguments.back()});
  }
  if (field->index >= tuple.arguments.size()) return literal({}, access.type);
  return castTo(tuple.arguments[field->index], access.type, access.span);
}

std::vector<NodePtr> sourcesOf(const Node& node) {
  auto sources = scalarsOf(node);
  sources.append_range(node.inputs);
  return sources;
}

}  // namespace

std::vector<ExprPtr> nestedExpressions(const Expr& expr) {
  std::vector<ExprPtr> nested;
  if (!hasNested(expr)) return nested;
  Operation operation = expr.operation;
  forEachNested(operation, [&](const ExprPtr& each) { nested.push_back(each); });
  return nested;
}

ExprPtr withArguments(const ExprPtr& expr, std::vector<ExprPtr> arguments) {
  if (arguments.size() == 1) {
    if (auto field = knownField(*expr, *arguments[0])) return field;
    if (expr->as<op::Cast>() && expr->type == arguments[0]->type) return arguments[0];
  }
  if (arguments == expr->arguments) return expr;
  return makeExpr(expr->operation, expr->type, std::move(arguments), expr->span);
}

ExprPtr Replacer::operator()(const ExprPtr& expr) {
  if (const auto known = done_.find(expr); known != done_.end()) return known->second;
  ExprPtr result = replace_(expr);
  if (!result) {
    auto arguments = expr->arguments;
    for (auto& argument : arguments) argument = (*this)(argument);
    result = withArguments(expr, std::move(arguments));
    if (nestedToo_ && hasNested(*expr)) {
      Operation operation = expr->operation;
      forEachNested(operation, [&](ExprPtr& nested) { nested = (*this)(nested); });
      result = makeExpr(std::move(operation), expr->type, result->arguments, expr->span);
    }
  }
  return done_[expr] = result;
}

Replacer substituting(std::vector<ExprPtr> columns) {
  return Replacer([columns = std::move(columns)](const ExprPtr& part) {
    const auto* column = part->as<op::ColumnAt>();
    return column ? columns.at(column->index) : nullptr;
  });
}

ExprPtr substitute(const ExprPtr& expr, const std::vector<ExprPtr>& columns) { return substituting(columns)(expr); }

std::optional<size_t> ExprList::find(const ExprPtr& expr) const {
  const auto [first, last] = byHash_.equal_range(expr->hash);
  for (auto known = first; known != last; ++known) {
    if (same(items_[known->second], expr)) return known->second;
  }
  return std::nullopt;
}

size_t ExprList::add(const ExprPtr& expr) {
  if (const auto place = find(expr)) return *place;
  byHash_.emplace(expr->hash, items_.size());
  items_.push_back(expr);
  return items_.size() - 1;
}

std::set<size_t> columnsUsed(const ExprPtr& expr) {
  std::set<size_t> used;
  std::unordered_set<const Expr*> seen;
  for (std::vector<const Expr*> todo{expr.get()}; !todo.empty();) {
    const Expr* part = todo.back();
    todo.pop_back();
    if (!part->usesColumns || !seen.insert(part).second) continue;
    if (const auto* column = part->as<op::ColumnAt>()) used.insert(column->index);
    for (const auto& argument : part->arguments) todo.push_back(argument.get());
  }
  return used;
}

void forEachExpression(Step& step, const std::function<void(ExprPtr&)>& visit) {
  const auto all = [&](std::vector<ExprPtr>& list) { std::ranges::for_each(list, visit); };
  std::visit(Overloaded{
                 [&](step::Filter& filter) { visit(filter.condition); },
                 [&](step::Project& project) { all(project.values); },
                 [&](step::Flatten& flatten) { visit(flatten.bag); },
                 [&](step::Group& group) {
                   std::ranges::for_each(group.keys, all);
                   std::ranges::for_each(group.measures, visit, &Measure::value);
                 },
                 [&](step::Join& join) {
                   all(join.leftKeys);
                   all(join.rightKeys);
                 },
                 [&](step::Sort& sort) { std::ranges::for_each(sort.keys, visit, &SortKey::value); },
                 [&](step::Limit& limit) { visit(limit.count); },
                 [&](step::Rank& rank) { all(rank.ties); },
                 [](auto&) {},
             },
             step);
}

std::vector<NodePtr> scalarsOf(const Node& node) {
  std::vector<NodePtr> relations;
  Replacer collect(
      [&](const ExprPtr& part) {
        const auto* scalar = part->as<op::Scalar>();
        if (scalar && !std::ranges::contains(relations, scalar->relation)) relations.push_back(scalar->relation);
        return part->usesScalars ? nullptr : part;
      },
      true);
  Step step = node.step;
  forEachExpression(step, [&](const ExprPtr& expr) {
    if (expr->usesScalars) collect(expr);
  });
  return relations;
}

std::vector<NodePtr> inputsFirst(const std::vector<NodePtr>& roots) {
  struct Visit {
    NodePtr node;
    std::vector<NodePtr> sources;
    size_t next = 0;
  };
  std::vector<NodePtr> order;
  std::unordered_set<const Node*> seen;
  for (std::vector<Visit> path{{nullptr, roots}}; !path.empty();) {
    Visit& visit = path.back();
    if (visit.next == visit.sources.size()) {
      if (visit.node) order.push_back(visit.node);
      path.pop_back();
    } else if (const NodePtr source = visit.sources[visit.next++]; seen.insert(source.get()).second) {
      path.push_back({source, sourcesOf(*source)});
    }
  }
  return order;
}

std::unordered_map<const Node*, size_t> countReaders(const std::vector<NodePtr>& roots) {
  std::unordered_map<const Node*, size_t> readers;
  for (const auto& root : roots) ++readers[root.get()];
  for (const auto& node : inputsFirst(roots)) {
    for (const auto& source : sourcesOf(*node)) ++readers[source.get()];
  }
  return readers;
}

std::vector<NodePtr> rebuild(const std::vector<NodePtr>& roots,
                             const std::function<NodePtr(const NodePtr&, const IsShared&)>& change) {
  const auto readers = countReaders(roots);
  std::unordered_map<const Node*, NodePtr> rebuilt;
  std::unordered_set<NodePtr> shared;
  const IsShared isShared = [&](const NodePtr& node) { return shared.contains(node); };
  Replacer redirect(
      [&](const ExprPtr& part) {
        const auto* scalar = part->as<op::Scalar>();
        if (!scalar) return part->usesScalars ? nullptr : part;
        return makeExpr(op::Scalar{rebuilt.at(scalar->relation.get()), scalar->column}, part->type, {}, part->span);
      },
      true);

  for (const auto& node : inputsFirst(roots)) {
    auto inputs = node->inputs;
    for (auto& input : inputs) input = rebuilt.at(input.get());
    Step step = node->step;
    forEachExpression(step, [&](ExprPtr& expr) { expr = expr->usesScalars ? redirect(expr) : expr; });
    const NodePtr result = change(makeNode(std::move(step), std::move(inputs), node->alias, node->span), isShared);
    if (readers.at(node.get()) > 1) shared.insert(result);
    rebuilt[node.get()] = result;
  }
  std::vector<NodePtr> results;
  for (const auto& root : roots) results.push_back(rebuilt.at(root.get()));
  return results;
}

NodePtr withInputs(const Node& node, std::vector<NodePtr> inputs) {
  return makeNode(node.step, std::move(inputs), node.alias, node.span);
}

}  // namespace drover
