#include "engine/spark/translator.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnostics/located.h"
#include "engine/plan/walk.h"
#include "engine/spark/remote.h"

namespace drover::spark {
namespace {

constexpr uint64_t kMostBroadcastRows = 500'000;

std::vector<ExprPtr> expressionsOf(const Node& node) {
  if (const auto* filter = node.as<step::Filter>()) return {filter->condition};
  return std::get<step::Project>(node.step).values;
}

bool isSpellable(const NodePtr& node) {
  if (!node->as<step::Filter>() && !node->as<step::Project>()) return false;
  const std::vector<std::string> columns(node->inputs[0]->columns.size());
  return std::ranges::all_of(expressionsOf(*node),
                             [&](const ExprPtr& expr) { return spell(*expr, columns).has_value(); });
}

// A computed column is named after the first column that it uses.
std::string nameOf(const ExprPtr& expr, const std::vector<std::string>& names) {
  const auto used = columnsUsed(expr);
  if (used.empty()) return "constant";
  if (expr->as<op::MakeTuple>()) return "tuple";
  return names[*used.begin()] + (expr->as<op::Key>() ? "_key" : "");
}

std::vector<std::string> scanNames(const std::vector<ScanColumn>& columns) {
  std::vector<std::string> names;
  for (const auto& [field, type, name, mapKey] : columns) {
    const auto own = field == ScanColumn::kWholeRow ? "row" : name.empty() ? fmt::format("c{}", field) : name;
    names.push_back(mapKey ? own + "_" + *mapKey : own);
  }
  return names;
}

std::vector<std::string> namesAfter(const Node& node, std::vector<std::string> names) {
  if (const auto* load = node.as<step::Load>()) names = scanNames(load->request.columns);
  if (const auto* stream = node.as<step::Stream>()) names = scanNames(stream->columns);
  if (const auto* flatten = node.as<step::Flatten>()) names.push_back(nameOf(flatten->bag, names) + "_member");
  if (const auto* project = node.as<step::Project>()) {
    const auto before = std::exchange(names, {});
    for (const auto& value : project->values) names.push_back(nameOf(value, before));
  }
  if (const auto* group = node.as<step::Group>()) {
    const auto before = std::exchange(names, {});
    for (const auto& key : group->keys[0]) names.push_back(nameOf(key, before));
    for (const auto& measure : group->measures) names.push_back(measureName(measure, before));
  }
  return distinctNames(names);
}

// Stands for the rows that Spark feeds a task.
NodePtr fedRows(const std::vector<Type>& types) {
  step::Load load;
  for (const Type& type : types) load.request.columns.push_back({.type = type});
  return makeNode(std::move(load), {});
}

}  // namespace

bool Translator::Pending::hasTask() const { return !std::ranges::all_of(steps, isSpellable); }

std::vector<std::string> Translator::Pending::names() const {
  auto names = base ? base->names : std::vector<std::string>();
  for (const NodePtr& node : steps) names = namesAfter(*node, names);
  return names;
}

Translator::Translator(const std::vector<NodePtr>& roots, Audience& audience, Context& context)
    : audience_(audience), context_(context), readers_(countReaders(roots)) {}

std::string Translator::rowsOf(const NodePtr& root) {
  Pending pending = translate(root);
  return settle(pending).text();
}

std::string Translator::endingOf(const NodePtr& root, const Ending& ending) {
  Pending pending = translate(root);
  // An ending needs a step to follow.
  pending.steps.push_back(makeNode(step::Project{columnsOf(*root)}, {root}, root->alias));
  return settle(pending, ending).text();
}

Translator::Pending Translator::translate(const NodePtr& root) {
  for (const NodePtr& node : inputsFirst({root})) {
    if (done_.contains(node.get())) continue;
    locatedAt(node->span, [&] {
      Pending pending = translateNode(withoutScalars(node));
      if (!node->alias.empty()) pending.alias = node->alias;
      // Loading again is quicker than Spark's cache.
      if (readers_.at(node.get()) > 1 && !node->as<step::Load>()) settle(pending, {}, true);
      done_[node.get()] = std::move(pending);
    });
  }
  return done_.at(root.get());
}

NodePtr Translator::withoutScalars(const NodePtr& node) {
  const auto relations = scalarsOf(*node);
  if (relations.empty()) return node;
  for (const NodePtr& relation : relations) {
    if (scalars_.contains(relation.get())) continue;
    const auto rows = audience_.fetch(settle(done_.at(relation.get())).text() + "\nLIMIT 2", relation->columns);
    if (!rows) return node;
    scalars_[relation.get()] = *rows;
  }
  Replacer replace(
      [&](const ExprPtr& expr) -> ExprPtr {
        if (!expr->as<op::Scalar>()) return nullptr;
        try {
          return literal(evaluateConstant(expr, {context_, &scalars_}).value(), expr->type);
        } catch (const Error& error) {
          return makeExpr(op::Fail{error.what()}, expr->type, {}, expr->span);
        }
      },
      true);
  Step step = node->step;
  forEachExpression(step, [&](ExprPtr& expr) { expr = replace(expr); });
  return makeNode(std::move(step), node->inputs, node->alias, node->span);
}

Translator::Pending Translator::translateNode(const NodePtr& node) {
  if (node->as<step::Load>()) return {.steps = {node}};
  Pending input = done_.at(node->inputs[0].get());
  return std::visit(
      Overloaded{
          [&](const step::Group&) { return group(node); },
          [&](const step::Join& step) { return join(*node, step); },
          [&](const step::Limit& step) { return limit(*node, step); },
          [&](const step::Rank& step) { return Pending{define(node->alias, rankQuery(step, settle(input)))}; },
          [&](const step::Union&) {
            std::vector<Select> branches;
            for (const NodePtr& branch : node->inputs) branches.push_back(settle(input = done_.at(branch.get())));
            return Pending{define(node->alias, unionQuery(branches))};
          },
          [&](const step::Sort& step) {
            Select sorted = settlePlain(input);
            if (!step.keys.empty()) sorted.order.clear();
            for (const auto& [key, descending] : step.keys) {
              sorted.order.push_back(
                  fmt::format("{}.{}{}", sorted.from, sorted.values[columnOf(key)], descending ? " DESC" : ""));
            }
            return Pending{sorted};
          },
          [&](const auto&) {
            input.steps.push_back(node);
            return input;
          },
      },
      node->step);
}

// Where a task comes first anyway, it groups its own rows, and Spark only merges the tasks' groups.
Translator::Pending Translator::group(const NodePtr& node) {
  Pending input = done_.at(node->inputs[0].get());
  step::Group group = *node->as<step::Group>();
  const auto names = namesAfter(*node, input.names());
  NodePtr grouped = node->inputs[0];
  if (input.hasTask() || std::ranges::any_of(group.measures, needsOurCode)) {
    input.steps.push_back(grouped = node);
    group = merging(*node);
  }
  input.steps.push_back(makeNode(step::Project{groupInputs(group)}, {grouped}, node->alias, node->span));
  return {define(node->alias, groupQuery(group, settlePlain(input), names))};
}

Translator::Pending Translator::join(const Node& node, const step::Join& join) {
  std::array<Select, 2> sides;
  std::optional<size_t> small;
  uint64_t fewest = kMostBroadcastRows;
  for (size_t i = 0; i < 2; ++i) {
    Pending input = done_.at(node.inputs[i].get());
    Select& side = sides[i] = settle(input);
    side.order.clear();
    if (!side.isPlain || !side.conditions.empty()) side = define(input.alias, {side.text(), side.names});
    if (input.mostRows && *input.mostRows <= fewest && !(i == 0 ? join.keepsLeft : join.keepsRight)) {
      small = i;
      fewest = *input.mostRows;
    }
  }
  return {define(node.alias, joinQuery(join, sides[0], sides[1], small))};
}

Translator::Pending Translator::limit(const Node& node, const step::Limit& limit) {
  Pending input = done_.at(node.inputs[0].get());
  if (limit.count->usesScalars) {  // which is only so for EXPLAIN
    const Select rows = settle(input);
    return {define(node.alias, {rows.text() + "\nLIMIT ?", rows.names})};
  }
  const Constant constant = evaluateConstant(limit.count, {context_});
  if (constant.value().isNull()) throw Error(Fault::Data, "the count of this LIMIT is null");
  const int64_t count = std::max<int64_t>(constant.value().asLong(), 0);
  if (input.hasTask())
    input.steps.push_back(makeNode(step::Limit{literal(Value(count), Kind::Long)}, node.inputs, node.alias));
  const Select rows = settle(input);
  return {.base = define(node.alias, limitQuery(count, node.inputs[0]->ordered, rows)), .mostRows = count};
}

// Applies the pending steps. One task takes all from the first that SQL cannot spell to the last, or to its ending.
Select Translator::settle(Pending& pending, std::optional<Ending> ending, bool isShared) {
  const auto steps = std::exchange(pending.steps, {});
  const auto first = std::ranges::find_if_not(steps, isSpellable);
  const auto last =
      ending ? steps.end() : std::max(first, std::find_if_not(steps.rbegin(), steps.rend(), isSpellable).base());
  const auto inSql = [&](std::span<const NodePtr> nodes) {
    for (const NodePtr& node : nodes) pending.base = applyInSql(*pending.base, *node, pending.alias);
  };
  const auto taskStart = ending ? std::min(first, steps.end() - 1) : first;
  inSql({steps.begin(), taskStart});
  const bool taskIsLast = taskStart != last && last == steps.end();
  if (taskStart != last)
    pending.base = applyAsTask(pending, {taskStart, last}, ending.value_or(ending::Rows{}), isShared && taskIsLast);
  inSql({last, steps.end()});
  if (isShared && !taskIsLast) pending.base = define(pending.alias, {pending.base->text(), pending.base->names}, true);
  return *pending.base;
}

Select Translator::settlePlain(Pending pending) {
  const Select select = settle(pending);
  return select.isPlain ? select : define(pending.alias, {select.text(), select.names});
}

Select Translator::applyInSql(Select select, const Node& node, const std::string& alias) {
  const auto expressions = expressionsOf(node);
  const bool onlyPicks = node.as<step::Project>() && std::ranges::all_of(expressions, [](const ExprPtr& expr) {
                           return expr->as<op::ColumnAt>() != nullptr;
                         });
  if (!select.isPlain && !onlyPicks) select = define(alias, {select.text(), select.names});
  std::vector<std::string> texts;
  for (const auto& expr : expressions) texts.push_back(*spell(*expr, select.values));
  if (node.as<step::Filter>()) {
    select.conditions.push_back(texts[0]);
  } else {
    select.values = std::move(texts);
    select.names = namesAfter(node, select.names);
    select.isPlain &= onlyPicks;
  }
  return select;
}

Select Translator::applyAsTask(Pending& pending, std::span<const NodePtr> steps, const Ending& ending, bool isShared) {
  const bool givesRows = std::holds_alternative<ending::Rows>(ending);
  const Node& last = *steps.back();
  const bool isPartial = std::ranges::any_of(
      steps, [](const NodePtr& node) { return node->as<step::Group>() || node->as<step::Limit>(); });
  View view{views_.add((last.alias.empty() ? pending.alias : last.alias) + (!givesRows  ? "_stored"
                                                                            : isPartial ? "_partial"
                                                                                        : "")),
            isShared};
  Task& task = view.task.emplace(Task{.steps = {steps.begin(), steps.end()}, .ending = ending});
  std::vector<std::string> names;
  if (const auto* load = steps[0]->as<step::Load>()) {
    task.feed = feedOf(*load, context_.settings);
  } else {
    task.steps.insert(task.steps.begin(), fedRows(steps[0]->inputs[0]->columns));
    view.query = pending.base->text();
    names = pending.base->names;
  }
  for (const NodePtr& node : steps) names = namesAfter(*node, names);
  if (!givesRows) names = {"value"};
  for (const auto& name : names)
    view.columns.push_back({name, givesRows ? last.columns[view.columns.size()] : Kind::Bytes});
  if (names.empty()) view.columns.push_back({kStandInColumn, Kind::Boolean});

  if (const auto rows = locatedAt(steps[0]->span, [&] { return audience_.define(view); })) pending.mostRows = rows;
  if (std::ranges::any_of(steps,
                          [](const NodePtr& node) { return node->as<step::Flatten>() || node->as<step::Stream>(); }))
    pending.mostRows.reset();
  return Select::all(view.name, names);
}

Select Translator::define(const std::string& alias, const Query& query, bool isShared) {
  const View view{views_.add(alias), isShared, query.text};
  audience_.define(view);
  return Select::all(view.name, query.names);
}

}  // namespace drover::spark
