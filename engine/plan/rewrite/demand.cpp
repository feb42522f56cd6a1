// Works from the outputs towards the loads. Readers list what they need of a node, as expressions over its columns;
// once all have, the node is rebuilt to produce exactly that list, which in turn says what it needs of its inputs.
#include <algorithm>
#include <ranges>

#include "engine/plan/rewrite/bags.h"
#include "engine/plan/rewrite/passes.h"

namespace drover {
namespace {

constexpr int kLongestNeed = 32;  // operations; longer chains stop being pushed, so expressions stay shallow

// What the source of a column could make directly, in place of the whole value.
struct Offer {
  enum Parts { Nothing, Fields, MapKeys, Aggregates };

  Parts parts = Nothing;
  bool lostRows = false;  // the source has rows that readers never see, which must not make the job fail
  int operations = 0;
};

struct Demand {
  std::vector<Offer> offers;
  ExprList needs;
  std::shared_ptr<Node> rebuilt = std::make_shared<Node>();  // readers point to it before it is filled in
};

// What is still on offer for the result of `expr`; nothing if the source cannot make `expr` itself.
std::optional<Offer> offerFor(const Expr& expr, const std::vector<Offer>& offers, bool conditional = false,
                              int depth = 0) {
  if (const auto* column = expr.as<op::ColumnAt>()) return offers[column->index];
  const bool isAccess = expr.as<op::FieldAt>() || expr.as<op::LookUp>();
  if (depth == kLongestNeed || !expr.repeatable || (!isAccess && !isBagOperation(expr))) return std::nullopt;
  if (expr.usesScalars) return std::nullopt;  // the scalar may be computed from the source itself
  auto offer = offerFor(*expr.arguments[0], offers, conditional, depth + 1);
  if (!offer || ++offer->operations > kLongestNeed) return std::nullopt;
  if (isAccess) {
    const auto wanted = expr.as<op::FieldAt>() ? Offer::Fields : Offer::MapKeys;
    return offer->parts == wanted ? std::optional(Offer{}) : std::nullopt;
  }
  if (offer->parts != Offer::Aggregates) return std::nullopt;
  if (expr.canFail && (conditional || offer->lostRows)) return std::nullopt;
  if (expr.as<op::Call>()) offer->parts = Offer::Nothing;
  return offer;
}

class Planner {
 public:
  Planner(bool atSource, const Settings& settings) : atSource_(atSource), settings_(settings) {}

  std::vector<NodePtr> run(const std::vector<NodePtr>& roots) {
    const auto order = inputsFirst(roots);
    for (const auto& node : order) {
      demands_[node.get()].offers = atSource_ ? offersOf(*node) : std::vector<Offer>(node->columns.size());
      demands_[node.get()].rebuilt->ordered = node->ordered;
      demands_[node.get()].rebuilt->isGroups = node->isGroups;
    }
    std::vector<NodePtr> results;
    for (const auto& root : roots) results.push_back(project(*root, *root, columnsOf(*root)));
    for (const auto& node : order | std::views::reverse) {
      Demand& demand = demands_.at(node.get());
      const auto& needs = demand.needs.items();
      *demand.rebuilt = *std::visit([&](const auto& step) { return produce(*node, step, needs); }, node->step);
    }
    return results;
  }

 private:
  using Needs = std::vector<ExprPtr>;

  std::vector<Offer> offersOf(const Node& node) const {
    std::vector<Offer> offers;
    if (const auto* load = node.as<step::Load>()) {
      for (const auto& column : load->request.columns) {
        const bool isMap = column.type.kind() == Kind::Map && !column.mapKey && load->loader->looksUpMapKeys();
        offers.push_back({column.field == ScanColumn::kWholeRow ? Offer::Fields
                          : isMap                               ? Offer::MapKeys
                                                                : Offer::Nothing});
      }
    } else if (const auto* group = node.as<step::Group>()) {
      offers.resize(group->keys.front().size());
      for (const auto& measure : group->measures) {
        offers.push_back({measure.op == Measure::Op::Collect ? Offer::Aggregates : Offer::Nothing});
      }
    } else if (const auto* project = node.as<step::Project>()) {
      for (const auto& value : project->values) {
        const Offer own{value->as<op::MakeTuple>() && value->repeatable ? Offer::Fields : Offer::Nothing};
        offers.push_back(offerFor(*value, demands_.at(node.inputs[0].get()).offers).value_or(own));
      }
    } else if (!node.as<step::Union>() && !node.as<step::Distinct>() && !node.as<step::Stream>()) {
      if (node.as<step::Rank>()) offers.emplace_back();
      for (const auto& input : node.inputs) offers.append_range(demands_.at(input.get()).offers);
      const auto* join = node.as<step::Join>();
      for (auto& offer : offers) {
        offer.lostRows |= !node.as<step::Sort>() && !node.as<step::Rank>();
        // Nested operators turn the null that pads an outer join into an empty bag.
        if (join && (join->keepsLeft || join->keepsRight) && offer.parts == Offer::Aggregates) offer = {};
      }
    }
    offers.resize(node.columns.size());
    return offers;
  }

  // Gives the scalars in `expr` their places in the rebuilt relations.
  ExprPtr withScalars(const ExprPtr& expr) { return expr->usesScalars ? scalars_(expr) : expr; }

  // A Project of `values`, which are over the columns of `input` as it was.
  NodePtr project(const Node& statement, const Node& input, std::vector<ExprPtr> values) {
    Demand& demand = demands_.at(&input);
    const auto ask = [&](const ExprPtr& part, bool conditional) -> ExprPtr {
      if (!part->usesColumns) return part;
      return offerFor(*part, demand.offers, conditional) ? demand.needs.column(part) : nullptr;
    };
    Replacer conditionally([&](const ExprPtr& part) { return ask(part, true); });
    Replacer always([&](const ExprPtr& part) -> ExprPtr {
      if (!part->as<op::Choose>() && !part->as<op::And>() && !part->as<op::Or>()) return ask(part, false);
      auto arguments = part->arguments;
      for (auto& argument : arguments) argument = (&argument == arguments.data() ? always : conditionally)(argument);
      return withArguments(part, std::move(arguments));
    });
    for (auto& value : values) value = withScalars(always(value));
    return makeNode(step::Project{std::move(values)}, {demand.rebuilt}, statement.alias, statement.span);
  }

  static NodePtr like(const Node& node, Step step, std::vector<NodePtr> inputs) {
    return makeNode(std::move(step), std::move(inputs), node.alias, node.span);
  }

  static NodePtr pick(const Node& node, NodePtr input, std::vector<ExprPtr> values) {
    return like(node, step::Project{std::move(values)}, {std::move(input)});
  }

  // Each need is about one column.
  static size_t columnOf(const ExprPtr& need) { return *columnsUsed(need).begin(); }
  static ExprPtr about(const ExprPtr& need, const ExprPtr& column) {
    return Replacer([&](const ExprPtr& part) { return part->as<op::ColumnAt>() ? column : nullptr; })(need);
  }

  NodePtr produce(const Node& node, step::Load load, const Needs& needs) {
    const auto given = std::exchange(load.request.columns, {});
    for (const auto& need : needs) {
      ScanColumn column = given[columnOf(need)];
      column.type = need->type;
      if (const auto* field = need->as<op::FieldAt>()) {
        column.field = static_cast<int>(field->index);
        column.name = "$" + std::to_string(field->index);
      } else if (const auto* lookUp = need->as<op::LookUp>()) {
        column.mapKey = lookUp->key;
      }
      load.request.columns.push_back(std::move(column));
    }
    return like(node, std::move(load), {});
  }

  NodePtr produce(const Node& node, const step::Project& given, Needs needs) {
    auto inTermsOfInput = substituting(given.values);
    for (auto& need : needs) need = inTermsOfInput(need);
    return project(node, *node.inputs[0], std::move(needs));
  }

  NodePtr produce(const Node& node, const step::Group& given, Needs needs) {
    MeasurePlanner measures(given, settings_);
    needs = measures.planAll(needs);
    for (auto& need : needs) need = withScalars(need);
    step::Group group{given.keys, measures.measures()};
    std::vector<ExprList> lists(node.inputs.size());
    for (size_t i = 0; i < lists.size(); ++i) {
      for (auto& key : group.keys[i]) key = lists[i].column(key);
    }
    for (auto& measure : group.measures) measure.value = lists[measure.input].column(measure.value);
    std::vector<NodePtr> inputs;
    for (size_t i = 0; i < lists.size(); ++i) inputs.push_back(project(node, *node.inputs[i], lists[i].items()));
    return pick(node, like(node, std::move(group), std::move(inputs)), std::move(needs));
  }

  NodePtr produce(const Node& node, step::Join join, Needs needs) {
    ExprList left, right;
    const size_t split = node.inputs[0]->columns.size();
    for (auto& key : join.leftKeys) key = left.column(key);
    for (auto& key : join.rightKeys) key = right.column(key);
    for (const auto& need : needs) {
      if (columnOf(need) < split) left.add(need);
    }
    for (auto& need : needs) {
      const size_t column = columnOf(need);
      need =
          column < split
              ? left.column(need)
              : columnAt(left.items().size() + right.add(about(need, columnAt(column - split, node.columns[column]))),
                         need->type);
    }
    std::vector inputs{project(node, *node.inputs[0], left.items()), project(node, *node.inputs[1], right.items())};
    return pick(node, like(node, std::move(join), std::move(inputs)), std::move(needs));
  }

  NodePtr produce(const Node& node, const step::Union& step, const Needs& needs) {
    std::vector<NodePtr> inputs;
    for (const auto& input : node.inputs) inputs.push_back(project(node, *input, needs));
    return like(node, step, std::move(inputs));
  }

  NodePtr produce(const Node& node, step::Limit limit, const Needs& needs) {
    limit.count = withScalars(limit.count);
    return like(node, std::move(limit), {project(node, *node.inputs[0], needs)});
  }

  // Distinct and Stream see whole rows.
  NodePtr produceFromAll(const Node& node, const Needs& needs) {
    const Node& input = *node.inputs[0];
    return pick(node, withInputs(node, {project(node, input, columnsOf(input))}), needs);
  }
  NodePtr produce(const Node& node, const step::Distinct&, const Needs& needs) { return produceFromAll(node, needs); }
  NodePtr produce(const Node& node, const step::Stream&, const Needs& needs) { return produceFromAll(node, needs); }

  // Filter, Sort, Flatten and Rank pass their input's columns on; the last two add one.
  NodePtr produce(const Node& node, Step step, Needs needs) {
    const Node& input = *node.inputs[0];
    const size_t shift = node.as<step::Rank>() ? 1 : 0;
    const size_t added = shift ? 0 : input.columns.size();
    ExprList passed;
    std::vector<ExprPtr*> ofAdded;
    for (auto& need : needs) {
      const size_t column = columnOf(need);
      if (column == added) {
        ofAdded.push_back(&need);
      } else {
        need = columnAt(shift + passed.add(about(need, columnAt(column - shift, node.columns[column]))), need->type);
      }
    }
    forEachExpression(step, [&](ExprPtr& expr) { expr = passed.column(expr); });
    for (auto* need : ofAdded) *need = columnAt(shift ? 0 : passed.items().size(), (*need)->type);
    return pick(node, like(node, std::move(step), {project(node, input, passed.items())}), std::move(needs));
  }

  bool atSource_;
  const Settings& settings_;
  std::unordered_map<const Node*, Demand> demands_;
  Replacer scalars_{[this](const ExprPtr& part) -> ExprPtr {
                      const auto* scalar = part->as<op::Scalar>();
                      if (!scalar) return part->usesScalars ? nullptr : part;
                      Demand& demand = demands_.at(scalar->relation.get());
                      const size_t column = demand.needs.add(columnAt(scalar->column, part->type));
                      return makeExpr(op::Scalar{demand.rebuilt, column}, part->type, {}, part->span);
                    },
                    true};
};

}  // namespace

std::vector<NodePtr> computeOnDemand(const std::vector<NodePtr>& roots, bool atSource, const Settings& settings) {
  return Planner(atSource, settings).run(roots);
}

}  // namespace drover
