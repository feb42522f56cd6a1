// Pig's rules for keys, spelled with steps that compare plain bytes and numbers.
#include <algorithm>

#include "engine/plan/rewrite/passes.h"

namespace drover {
namespace {

using Op = Measure::Op;

// Valid UTF-8 is equal when its bytes are; it only sorts differently.
ExprPtr equalityKey(const ExprPtr& value) { return value->type.kind() == Kind::CharArray ? value : keyOf(value); }

ExprPtr nullOf(const ExprPtr& value) { return literal({}, value->type); }

ExprPtr holdsNull(const ExprPtr& value) {
  const Kind kind = value->type.kind();
  if (kind == Kind::Tuple || kind == Kind::Any) return makeExpr(op::HoldsNull{}, Kind::Boolean, {value});
  return makeExpr(op::IsNull{}, Kind::Boolean, {value});
}

ExprPtr joinKey(const ExprPtr& value) {
  const auto test = holdsNull(value), key = equalityKey(value);
  return test->as<op::IsNull>() ? key : makeExpr(op::Choose{}, key->type, {test, nullOf(key), key});
}

class GroupLowering {
 public:
  explicit GroupLowering(const Node& statement) : statement_(statement) {}

  // A Group of one input, with any keys and measures.
  NodePtr lower(const NodePtr& input, const std::vector<ExprPtr>& keys, const std::vector<Measure>& measures) const {
    if (std::ranges::any_of(measures, &Measure::distinct)) return inTwoRounds(input, keys, measures);
    step::Group group{{{}}, measures};
    std::vector<ExprPtr> results;
    for (const auto& key : keys) {
      group.keys[0].push_back(equalityKey(key));
      const bool isItself = group.keys[0].back() == key;
      if (!isItself) group.measures.push_back({Op::First, 0, key});
      results.push_back(columnAt(isItself ? results.size() : keys.size() + group.measures.size() - 1, key->type));
    }
    for (const auto& measure : measures) results.push_back(columnAt(results.size(), measure.type()));
    return make(step::Project{results}, {make(std::move(group), {input})});
  }

  // COGROUP: one Group over all inputs' rows, with nulls for the measures of the other inputs.
  NodePtr lowerSeveral(const step::Group& group) const {
    const size_t keyCount = group.keys[0].size();
    std::vector<NodePtr> branches;
    for (size_t i = 0; i < statement_.inputs.size(); ++i) {
      auto values = group.keys[i];
      values.push_back(keepingNullsApart(group.keys[i], static_cast<int32_t>(i)));
      for (const auto& measure : group.measures) {
        values.push_back(measure.input == i ? measure.value : nullOf(measure.value));
      }
      branches.push_back(make(step::Project{values}, {statement_.inputs[i]}));
    }
    const NodePtr all = make(step::Union{}, branches);
    auto keys = columnsOf(*all);
    auto measures = group.measures;
    for (size_t m = 0; m < measures.size(); ++m) {
      measures[m].input = 0;
      measures[m].value = keys[keyCount + 1 + m];
    }
    keys.resize(keyCount + 1);
    const NodePtr grouped = lower(all, keys, measures);
    auto results = columnsOf(*grouped);
    results.erase(results.begin() + keyCount);
    return make(step::Project{results}, {grouped});
  }

 private:
  NodePtr make(Step step, std::vector<NodePtr> inputs) const {
    return makeNode(std::move(step), std::move(inputs), statement_.alias, statement_.span);
  }

  static ExprPtr keepingNullsApart(const std::vector<ExprPtr>& keys, int32_t input) {
    std::vector<ExprPtr> cases;
    for (const auto& key : keys) cases.insert(cases.end(), {holdsNull(key), literal(Value(input), Kind::Int)});
    cases.push_back(literal({}, Kind::Int));
    return keys.empty() ? cases.back() : makeExpr(op::Choose{}, Kind::Int, cases);
  }

  // The first round groups by the distinct values too, so that the second sees each once. Each distinct expression
  // gets a copy of the rows, in which the others are null; plain measures count the first copy only.
  NodePtr inTwoRounds(const NodePtr& input, const std::vector<ExprPtr>& keys,
                      const std::vector<Measure>& measures) const {
    ExprList distinct;
    std::vector<Measure> plain;
    for (const auto& measure : measures) {
      if (measure.distinct) {
        distinct.add(measure.value);
      } else {
        plain.push_back(measure);
      }
    }
    std::vector<NodePtr> copies;
    for (const auto& own : distinct.items()) {
      auto values = keys;
      for (const auto& value : distinct.items()) values.push_back(value == own ? value : nullOf(value));
      for (const auto& measure : plain) values.push_back(copies.empty() ? measure.value : nullOf(measure.value));
      copies.push_back(make(step::Project{values}, {input}));
    }
    const NodePtr rows = copies.size() == 1 ? copies[0] : make(step::Union{}, copies);
    auto firstKeys = columnsOf(*rows);
    size_t next = keys.size() + distinct.items().size();
    for (size_t m = 0; m < plain.size(); ++m) plain[m].value = firstKeys[next + m];
    firstKeys.resize(next);

    const NodePtr first = lower(rows, firstKeys, plain);
    const auto partial = columnsOf(*first);
    std::vector<Measure> second;
    for (const auto& measure : measures) {
      if (measure.distinct) {
        second.push_back({measure.op, 0, partial[keys.size() + distinct.add(measure.value)]});
      } else {
        second.push_back({measure.op == Op::Count ? Op::Sum : measure.op, 0, partial[next++]});
      }
    }
    return lower(first, {partial.begin(), partial.begin() + keys.size()}, second);
  }

  const Node& statement_;
};

}  // namespace

NodePtr lowerKeys(const NodePtr& node) {
  if (node->as<step::Distinct>()) return GroupLowering(*node).lower(node->inputs[0], columnsOf(*node), {});
  if (const auto* group = node->as<step::Group>()) {
    const GroupLowering lowering(*node);
    return node->inputs.size() == 1 ? lowering.lower(node->inputs[0], group->keys[0], group->measures)
                                    : lowering.lowerSeveral(*group);
  }
  Step step = node->step;
  if (node->as<step::Join>()) {
    forEachExpression(step, [](ExprPtr& key) { key = joinKey(key); });
  } else if (const auto* sort = node->as<step::Sort>(); sort && sort->keys.size() > 1) {
    forEachExpression(step, [](ExprPtr& key) { key = keyOf(key); });
  } else if (sort || node->as<step::Rank>()) {
    forEachExpression(step, [](ExprPtr& key) { key = equalityKey(key); });
  }
  return makeNode(std::move(step), node->inputs, node->alias, node->span);
}

}  // namespace drover
