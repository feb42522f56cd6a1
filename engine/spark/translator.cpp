#include "engine/spark/translator.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "diagnostics/located.h"
#include "engine/plan/walk.h"
#include "engine/spark/column_names.h"
#include "engine/spark/remote.h"
#include "system/ascii.h"

namespace drover::spark {
namespace {

constexpr uint64_t kMostBroadcastRows = 500'000;
// Spark plans a whole query again after each shuffle, so a long script is cut into queries of this size.
constexpr size_t kMostShuffles = 12;
constexpr int64_t kLargestTop = 100'000;  // Spark holds the rows of ORDER BY .. LIMIT in memory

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

template <class... Steps>
bool isAnyOf(const NodePtr& node) {
  return (node->as<Steps>() || ...);
}

// Whether the step gives the same rows each time that it is given the same rows.
bool isRepeatable(const Node& node) {
  if (node.as<step::Limit>() || node.as<step::Rank>()) return node.inputs[0]->ordered;
  bool repeatable = !node.as<step::Stream>();
  Step step = node.step;
  forEachExpression(step, [&](const ExprPtr& expr) { repeatable &= expr->repeatable; });
  return repeatable;
}

// A step that the script gave no alias gets that of its reader.
std::unordered_map<const Node*, std::string> aliasesOf(const std::vector<NodePtr>& roots) {
  std::unordered_map<const Node*, std::string> aliases;
  for (const NodePtr& node : inputsFirst(roots) | std::views::reverse) {
    std::string& alias = aliases.try_emplace(node.get(), "result").first->second;
    if (!node->alias.empty() && isLetter(node->alias[0])) alias = node->alias;
    for (const NodePtr& input : node->inputs) aliases.try_emplace(input.get(), alias);
  }
  return aliases;
}

// Stands for the rows that Spark feeds a task.
NodePtr fedRows(const std::vector<Type>& types) {
  step::Load load;
  for (const Type& type : types) load.request.columns.push_back({.type = type});
  return makeNode(std::move(load), {});
}

}  // namespace

bool Translator::Pending::hasTask() const {
  return !std::ranges::all_of(steps, isSpellable) || std::ranges::any_of(branches, &Pending::hasTask);
}

std::vector<std::string> Translator::Pending::names() const {
  std::vector<std::string> names;
  if (base) names = base->names;
  if (!branches.empty()) names = branches[0].names();
  for (const NodePtr& node : steps) names = namesAfter(*node, names);
  return names;
}

Translator::Translator(const std::vector<NodePtr>& roots, Audience& audience, Context& context)
    : audience_(audience), context_(context), readers_(countReaders(roots)), aliases_(aliasesOf(roots)) {}

std::string Translator::rowsOf(const NodePtr& root) {
  Pending pending = translate(root);
  return settle(pending).text();
}

std::string Translator::endingOf(const NodePtr& root, const Ending& ending) {
  Pending pending = translate(root);
  // An ending needs a step to follow.
  pending.steps.push_back(makeNode(step::Project{columnsOf(*root)}, {root}, pending.alias));
  return settle(pending, ending).text();
}

Translator::Pending Translator::translate(const NodePtr& root) {
  for (const NodePtr& node : inputsFirst({root})) {
    if (done_.contains(node.get())) continue;
    locatedAt(node->span, [&] {
      Node named = *withoutScalars(node);
      named.alias = aliases_.at(node.get());
      const bool repeatable = isRepeatable(named) && std::ranges::all_of(node->inputs, [&](const NodePtr& input) {
                                return done_.at(input.get()).repeatable;
                              });
      Pending pending = translateNode(std::make_shared<const Node>(std::move(named)), repeatable);
      pending.alias = aliases_.at(node.get());
      // Loading again is quicker than Spark's cache, and a Rank's rows are kept anyway.
      pending.repeatable = repeatable || node->as<step::Rank>();
      if (readers_.at(node.get()) > 1 && !isAnyOf<step::Load, step::Rank>(node)) share(pending);
      pending.shuffles = isAnyOf<step::Group, step::Join, step::Sort, step::Rank>(node) ? 1 : 0;
      for (const NodePtr& input : node->inputs) pending.shuffles += done_.at(input.get()).shuffles;
      if (pending.shuffles > kMostShuffles) {
        settle(pending, {}, Sharing::Fixed);
        pending.shuffles = 0;
      }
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

Translator::Pending Translator::translateNode(const NodePtr& node, bool repeatable) {
  if (node->as<step::Load>()) return {.steps = {node}};
  Pending input = done_.at(node->inputs[0].get());
  input.repeatable = repeatable;
  return std::visit(Overloaded{
                        [&](const step::Group&) { return group(node); },
                        [&](const step::Join& step) { return join(*node, step); },
                        [&](const step::Limit& step) { return limit(*node, step, input); },
                        [&](const step::Rank&) { return rank(node, input); },
                        [&](const step::Union&) {
                          Pending all;
                          for (const NodePtr& branch : node->inputs) all.branches.push_back(done_.at(branch.get()));
                          return all;
                        },
                        [&](const step::Sort& step) {
                          Select sorted = settlePlain(input);
                          if (!step.keys.empty()) sorted.order.clear();
                          for (const auto& [key, descending] : step.keys) {
                            sorted.order.push_back(fmt::format("{}.{}{}", sorted.from, sorted.values[columnOf(key)],
                                                               descending ? " DESC" : ""));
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
    if (!side.isPlain() || !side.conditions.empty()) side = define(input.alias, {side.text(), side.names});
    if (input.mostRows && *input.mostRows <= fewest && !(i == 0 ? join.keepsLeft : join.keepsRight)) {
      small = i;
      fewest = *input.mostRows;
    }
  }
  return {define(node.alias, joinQuery(join, sides[0], sides[1], small))};
}

// Each task ranks its own rows. Rows that tie were sorted into one partition.
Translator::Pending Translator::rank(const NodePtr& node, Pending input) {
  input.steps.push_back(node);
  return {define(node->alias, rankQuery(node->as<step::Rank>()->dense, share(input)))};
}

Translator::Pending Translator::limit(const Node& node, const step::Limit& limit, Pending input) {
  if (limit.count->usesScalars) {  // which is only so for EXPLAIN
    const Select rows = settle(input);
    return {define(node.alias, {rows.text() + "\nLIMIT ?", rows.names})};
  }
  const Constant constant = evaluateConstant(limit.count, {context_});
  if (constant.value().isNull()) throw Error(Fault::Data, "the count of this LIMIT is null");
  const int64_t count = std::max<int64_t>(constant.value().asLong(), 0);
  if (input.hasTask())
    input.steps.push_back(makeNode(step::Limit{literal(Value(count), Kind::Long)}, node.inputs, node.alias));
  const bool ordered = node.inputs[0]->ordered;
  if (count <= (ordered ? kLargestTop : std::numeric_limits<int32_t>::max())) {
    return {.base = define(node.alias, limitQuery(count, ordered, settle(input))), .mostRows = count};
  }
  Select first = *rank(makeNode(step::Rank{}, node.inputs, node.alias), input).base;
  first.conditions.push_back(fmt::format("{} <= {}", first.values[0], count));
  first.values.erase(first.values.begin());
  first.names.erase(first.names.begin());
  return {.base = first, .mostRows = count};
}

Select Translator::share(Pending& pending) {
  const Sharing sharing = std::exchange(pending.repeatable, true) ? Sharing::Cached : Sharing::Fixed;
  return settle(pending, {}, sharing);
}

// Steps that need a task join that of each branch, which saves the rows a journey through Spark.
void Translator::settleBranches(Pending& pending, std::optional<Ending>& ending) {
  const bool distributes = pending.hasTask();
  std::vector<Select> selects;
  for (Pending& branch : std::exchange(pending.branches, {})) {
    if (distributes) branch.steps.append_range(pending.steps);
    selects.push_back(settle(branch, distributes ? ending : std::nullopt));
  }
  pending.base = define(pending.alias, unionQuery(selects));
  if (!distributes) return;
  pending.steps.clear();
  ending.reset();
}

// Applies the pending steps. One task takes all from the first that SQL cannot spell to the last, or to its ending.
Select Translator::settle(Pending& pending, std::optional<Ending> ending, Sharing sharing) {
  if (!pending.branches.empty()) settleBranches(pending, ending);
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
    pending.base =
        applyAsTask(pending, {taskStart, last}, ending.value_or(ending::Rows{}), taskIsLast ? sharing : Sharing::None);
  inSql({last, steps.end()});
  if (sharing != Sharing::None && !taskIsLast)
    pending.base = define(pending.alias, {pending.base->text(), pending.base->names}, sharing);
  return *pending.base;
}

Select Translator::settlePlain(Pending pending) {
  const Select select = settle(pending);
  return select.isPlain() ? select : define(pending.alias, {select.text(), select.names});
}

Select Translator::applyInSql(Select select, const Node& node, const std::string& alias) {
  const auto expressions = expressionsOf(node);
  const bool onlyPicks =
      std::ranges::all_of(expressions, [](const ExprPtr& expr) { return expr->as<op::ColumnAt>() != nullptr; });
  if (!select.isPlain() && !onlyPicks) select = define(alias, {select.text(), select.names});
  std::vector<std::string> texts;
  for (const auto& expr : expressions) texts.push_back(*spell(*expr, select.values));
  if (node.as<step::Filter>()) {
    select.conditions.push_back(texts[0]);
  } else {
    select.values = std::move(texts);
    select.names = namesAfter(node, select.names);
  }
  return select;
}

Select Translator::applyAsTask(Pending& pending, std::span<const NodePtr> steps, const Ending& ending,
                               Sharing sharing) {
  const bool givesRows = std::holds_alternative<ending::Rows>(ending);
  const Node& last = *steps.back();
  const bool isPartial = std::ranges::any_of(steps, isAnyOf<step::Group, step::Limit, step::Rank>);
  const std::string_view suffix = givesRows ? (isPartial ? "_partial" : "") : "_stored";
  View view{views_.add(last.alias + std::string(suffix)), sharing};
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
  if (std::ranges::any_of(steps, isAnyOf<step::Flatten, step::Stream>)) pending.mostRows.reset();
  return Select::all(view.name, names);
}

Select Translator::define(const std::string& alias, const Query& query, Sharing sharing) {
  const View view{views_.add(alias), sharing, query.text};
  audience_.define(view);
  return Select::all(view.name, query.names);
}

}  // namespace drover::spark
