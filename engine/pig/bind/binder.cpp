#include "engine/pig/bind/binder.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnostics/suggest.h"
#include "engine/pig/bind/foreach.h"
#include "engine/pig/bind/types.h"

namespace drover::pig {
namespace {

constexpr size_t kLongestLineage = 5000;

// The row that a LOAD or STREAM gives, from what its source holds and its AS.
Type scannedRow(const Type& source, const std::optional<DeclaredFields>& as) {
  if (!as) return source;
  auto held = source.fields();
  if (!source.isOpen() && held.size() < as->fields.size()) {
    throw Error(
        Fault::Definition,
        fmt::format("AS names {} fields, but the data has {}: {}", as->fields.size(), held.size(), source.describe()),
        as->span);
  }
  held.resize(as->fields.size(), {"", source.member()});
  return refine(Type::tuple(as->fields), Type::tuple(std::move(held)), true);
}

std::vector<ScanColumn> scanColumns(const Type& row) {
  if (row.isOpen()) return {{.field = ScanColumn::kWholeRow, .type = row}};
  std::vector<ScanColumn> columns;
  for (const auto& [name, type] : row.fields()) columns.push_back({static_cast<int>(columns.size()), type, name});
  return columns;
}

ExprPtr notTrue(const ExprPtr& condition) {
  const auto isNull = makeExpr(op::IsNull{}, Kind::Boolean, {condition});
  return makeExpr(op::Or{}, Kind::Boolean, {isNull, makeExpr(op::Not{}, Kind::Boolean, {condition})});
}

}  // namespace

std::vector<Item> itemsOf(const Relation& relation, size_t first) {
  if (relation.row.isOpen()) return {{columnAt(first, relation.row), "", true}};
  std::vector<Item> items;
  for (const auto& [name, type] : relation.row.fields()) items.push_back({columnAt(first + items.size(), type), name});
  return items;
}

Relation Binder::guarded(const std::string& alias, const Span& span, const std::function<void(Relation&)>& work) {
  Relation result{.alias = alias, .span = span};
  environment_.current = {};
  try {
    work(result);
  } catch (Error& error) {
    if (error.fault() == Fault::Cancelled) throw;
    error.locate(span);
    environment_.record(error);
    result.node = nullptr;
  } catch (const Unknowable&) {
    result.node = nullptr;
  }
  result.ancestry = environment_.current;
  return result;
}

Relation Binder::bind(const Operator::Input& input) {
  if (input.inlined) return bind(*input.inlined, fmt::format("1-{}", ++inlined_));
  return guarded("", input.name.span, [&](Relation& result) { result = environment_.requireRelation(input.name); });
}

Relation Binder::bind(const Operator& written, const std::string& alias) {
  Inputs inputs;
  std::set<std::string> aliases;
  for (const auto& input : written.inputs) {
    inputs.push_back(bind(input));
    if (!inputs.back().node || aliases.insert(inputs.back().alias).second) continue;
    environment_.record(Error(Fault::Definition, fmt::format("'{}' is an input twice", input.name.written),
                              input.name.span, "give it a second alias first: b = FOREACH a GENERATE *;"));
    inputs.back().ancestry = environment_.current;
  }
  return apply(written, alias, inputs);
}

Relation Binder::apply(const Operator& written, const std::string& alias, const Inputs& inputs) {
  return guarded(alias, written.span, [&](Relation& result) {
    // A missing function is a mistake whatever the inputs turn out to be.
    const bool lacksFunctions =
        std::ranges::count_if(written.calls, [&](const Name& call) { return !environment_.hasFunction(call); }) > 0;
    for (const auto& input : inputs) environment_.current.add(input.ancestry);
    if (lacksFunctions || std::ranges::any_of(inputs, [](const Relation& input) { return !input.node; }))
      throw Unknowable{};
    std::visit([&](const auto& clause) { bindClause(clause, inputs, result); }, written.clause);
    const bool isChain =
        std::holds_alternative<clause::Join>(written.clause) || std::holds_alternative<clause::Cross>(written.clause);
    environment_.current.depth += isChain ? inputs.size() : 1;
    if (environment_.current.depth > kLongestLineage) {
      throw Error(Fault::Definition, fmt::format("this relation is more than {} operators deep", kLongestLineage),
                  written.span, "STORE a step on the way, and LOAD it again");
    }
  });
}

std::vector<Relation> Binder::bind(const statement::Split& split) {
  const Inputs inputs{bind(split.input)};
  std::vector<Relation> branches;
  for (const auto& branch : split.branches) branches.push_back(apply(branch.value, branch.alias, inputs));
  return branches;
}

Relation Binder::bind(const statement::Assert& assertion, const Span& span) {
  const Relation input = bind(assertion.input);
  return guarded(input.alias, span, [&](Relation& result) {
    environment_.current = input.ancestry;
    if (!input.node) throw Unknowable{};
    keepingRow({input}, result, [&](Scope& scope) {
      const auto message = "assertion violated" + (assertion.message.empty() ? "" : ": " + assertion.message);
      return step::Filter{
          makeExpr(op::Choose{}, Kind::Boolean,
                   {notTrue(scope.condition(assertion.condition)), makeExpr(op::Fail{message}, Kind::Boolean, {}, span),
                    literal(Value(false), Kind::Boolean)},
                   span)};
    });
  });
}

// A mistake in such a step leaves the schema known, so that later statements can still be checked.
void Binder::keepingRow(const Inputs& inputs, Relation& result, const std::function<Step(Scope&)>& makeStep) {
  result.row = inputs.front().row;
  result.node = inputs.front().node;
  Scope scope(environment_, result.row);
  try {
    result.node = makeNode(makeStep(scope), {result.node}, result.alias, result.span);
  } catch (const Error& error) {
    environment_.record(error);
  }
}

void Binder::bindClause(const clause::Alias&, const Inputs& inputs, Relation& result) {
  result.node = inputs.front().node;
  result.row = inputs.front().row;
}

void Binder::bindClause(const clause::Unreadable&, const Inputs&, Relation&) { throw Unknowable{}; }

void Binder::bindClause(const clause::Load& load, const Inputs&, Relation& result) {
  Outside::Input input;
  try {
    input = outside_.open(load);
    result.row = input.loader->rowType();
  } catch (Error& error) {
    error.locate(input.loader ? load.locationSpan : load.loader.span);
    if (!load.as || error.fault() == Fault::Cancelled) throw;
    environment_.record(error);
  }
  environment_.current.loads = {environment_.loads.size()};
  environment_.loads.push_back({std::move(input.paths), std::move(input.table), load.locationSpan});
  environment_.current.isUnsettled = input.isUnsettled && !load.as;
  result.row = scannedRow(input.isUnsettled && load.as ? Type::openTuple(result.row.member()) : result.row, load.as);
  result.node = makeNode(step::Load{input.loader, input.call, input.location, {scanColumns(result.row)}}, {},
                         result.alias, result.span);
}

void Binder::bindClause(const clause::Filter& filter, const Inputs& inputs, Relation& result) {
  keepingRow(inputs, result, [&](Scope& scope) { return step::Filter{scope.condition(filter.condition)}; });
}

void Binder::bindClause(const clause::Otherwise& otherwise, const Inputs& inputs, Relation& result) {
  keepingRow(inputs, result, [&](Scope& scope) {
    std::vector<ExprPtr> conditions;
    for (const auto& condition : otherwise.conditions) conditions.push_back(scope.condition(condition));
    const auto any = conditions.size() == 1 ? conditions.front() : makeExpr(op::Or{}, Kind::Boolean, conditions);
    return step::Filter{otherwise.keepsNulls ? notTrue(any) : makeExpr(op::Not{}, Kind::Boolean, {any})};
  });
}

void Binder::bindClause(const clause::Foreach& foreach, const Inputs& inputs, Relation& result) {
  bindForeach(environment_, foreach, inputs.front(), result);
}

void Binder::bindClause(const clause::Distinct&, const Inputs& inputs, Relation& result) {
  keepingRow(inputs, result, [](Scope&) { return step::Distinct{}; });
}

void Binder::bindClause(const clause::Order& order, const Inputs& inputs, Relation& result) {
  keepingRow(inputs, result, [&](Scope& scope) { return step::Sort{scope.sortKeys(order.keys)}; });
}

void Binder::bindClause(const clause::Rank& rank, const Inputs& inputs, Relation& result) {
  const Relation& input = inputs.front();
  NodePtr node = input.node;
  step::Rank step{.dense = rank.dense};
  if (!rank.keys.empty()) {
    const auto keys = Scope(environment_, input.row).sortKeys(rank.keys);
    for (const auto& key : keys) step.ties.push_back(key.value);
    node = makeNode(step::Sort{keys}, {node}, result.alias, result.span);
  }
  auto items = itemsOf(input, 1);
  items.insert(items.begin(), {columnAt(0, Kind::Long), "rank_" + input.alias});
  project(items, makeNode(std::move(step), {node}, result.alias, result.span), result);
}

void Binder::bindClause(const clause::Limit& limit, const Inputs& inputs, Relation& result) {
  keepingRow(inputs, result,
             [&](Scope&) { return step::Limit{Scope(environment_, Type::tuple({})).count(limit.count)}; });
}

void Binder::bindClause(const clause::Sample& sample, const Inputs& inputs, Relation& result) {
  keepingRow(inputs, result, [&](Scope& scope) {
    const auto share = scope.value(sample.share);
    if (!isNumber(share->type.kind()) && !isByteArray(share->type.kind())) {
      throw Error(Fault::Definition, "SAMPLE needs a number from 0 to 1", sample.share.span);
    }
    const auto draw = environment_.callBuiltIn("org.apache.pig.builtin.RANDOM", {}, result.span);
    return step::Filter{makeExpr(op::Compare{Comparison::Less}, Kind::Boolean,
                                 {draw, convert(share, Kind::Double, sample.share.span)}, result.span)};
  });
}

void Binder::bindClause(const clause::Stream& stream, const Inputs& inputs, Relation& result) {
  const auto* command = std::get_if<StreamCommand>(&stream.command);
  if (command == nullptr) {
    const auto& name = std::get<Name>(stream.command);
    const auto found = environment_.commands.find(name.written);
    if (found == environment_.commands.end()) {
      std::vector<std::string> known;
      for (const auto& defined : environment_.commands) known.push_back(defined.first);
      throw Error(Fault::Definition, fmt::format("unknown command '{}'", name.written), name.span,
                  didYouMean(name.written, known));
    }
    command = &found->second;
  }
  result.row = scannedRow(Type::openTuple(Kind::Bytes), stream.as);
  result.node = makeNode(step::Stream{outside_.program(*command, inputs.front().row), scanColumns(result.row)},
                         {inputs.front().node}, result.alias, result.span);
}

}  // namespace drover::pig
