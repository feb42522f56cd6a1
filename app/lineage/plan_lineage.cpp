#include "app/lineage/plan_lineage.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "engine/functions/function.h"
#include "engine/plan/walk.h"
#include "system/ascii.h"

namespace drover {
namespace {

// Where a value comes from. A tuple's fields are kept apart, and a bag is traced as its tuples are.
struct Trace {
  std::set<ColumnOrigin> whole;  // of every part
  std::vector<Trace> fields;
  std::set<std::string> rowsOf;  // it is a row of these files, whose fields have only numbers

  std::set<ColumnOrigin> all() const {
    auto origins = whole;
    for (const auto& field : fields) origins.merge(field.all());
    for (const auto& table : rowsOf) origins.insert({table, "*"});
    return origins;
  }

  Trace field(size_t index) const {
    auto trace = index < fields.size() ? fields[index] : Trace();
    trace.whole.insert(whole.begin(), whole.end());
    for (const auto& table : rowsOf) trace.whole.insert({table, fmt::format("${}", index)});
    return trace;
  }

  void merge(const Trace& other) {
    whole.insert(other.whole.begin(), other.whole.end());
    rowsOf.insert(other.rowsOf.begin(), other.rowsOf.end());
    fields.resize(std::max(fields.size(), other.fields.size()));
    for (size_t at = 0; at < other.fields.size(); ++at) fields[at].merge(other.fields[at]);
  }

  // Adds the fields of a tuple, or of a bag's tuples, after ours.
  void splice(const Trace& other, const Type& type) {
    const auto& tuple = type.kind() == Kind::Bag ? type.member() : type;
    const size_t width = std::max(other.fields.size(), tuple.kind() == Kind::Tuple ? tuple.fields().size() : 0);
    if (width == 0) whole.merge(other.all());
    for (size_t at = 0; at < width; ++at) fields.push_back(other.field(at));
  }
};

using Columns = std::vector<Trace>;

Trace traceLoaded(const step::Load& load, const ScanColumn& column, const LoadedTable& table) {
  Trace trace;
  if (column.field == ScanColumn::kWholeRow) {
    for (const auto& name : table.fields) trace.fields.push_back({{{table.name, name}}});
    if (table.fields.empty()) trace.rowsOf.insert(table.name);
    return trace;
  }
  // Most loaders take fields by position, whatever the script calls them.
  const auto at = static_cast<size_t>(column.field);
  const auto named =
      std::ranges::find_if(table.fields, [&](const auto& name) { return equalsIgnoringCase(name, column.name); });
  const bool byName = named != table.fields.end() && load.call.name.ends_with("ParquetLoader");
  const auto name = byName ? *named : at < table.fields.size() ? table.fields[at] : column.name;
  return {{{table.name, name.empty() ? fmt::format("${}", at) : name}}};
}

class Tracer {
 public:
  Tracer(const NodePtr& root, const LoadResolver& resolve) : resolve_(resolve) {
    for (const auto& node : inputsFirst({root})) nodes_[node.get()] = traceNode(*node);
  }

  const Columns& of(const NodePtr& node) const { return nodes_.at(node.get()); }

 private:
  // Expressions share their parts, so each is traced once for the columns that it sees.
  struct Scope {
    const Columns& columns;
    std::unordered_map<const Expr*, Trace> known;
  };

  Trace trace(const ExprPtr& expr, const Columns& columns) {
    Scope scope{columns};
    return trace(*expr, scope);
  }

  const Trace& trace(const Expr& expr, Scope& scope) {
    if (const auto found = scope.known.find(&expr); found != scope.known.end()) return found->second;
    return scope.known.emplace(&expr, traceOperation(expr, scope)).first->second;
  }

  Trace traceOperation(const Expr& expr, Scope& scope) {
    const auto argument = [&](size_t at) -> const Trace& { return trace(*expr.arguments.at(at), scope); };
    if (const auto* column = expr.as<op::ColumnAt>()) return scope.columns.at(column->index);
    if (const auto* scalar = expr.as<op::Scalar>()) return of(scalar->relation).at(scalar->column);
    if (const auto* field = expr.as<op::FieldAt>()) return argument(0).field(field->index);
    if (const auto* each = expr.as<op::Each>()) return trace(each->body, {argument(0)});
    if (expr.as<op::Cast>() || expr.as<op::Where>() || expr.as<op::Order>() || expr.as<op::Unique>() ||
        expr.as<op::Take>()) {
      return argument(0);
    }

    // COUNT leaves out the rows whose first field is null. No other field matters to either.
    if (const auto* call = expr.as<op::Call>(); call && expr.arguments.size() == 1) {
      if (call->binding->name == "org.apache.pig.builtin.COUNT") return {argument(0).field(0).all()};
      if (call->binding->name == "org.apache.pig.builtin.COUNT_STAR") return {};
    }

    Trace result;
    if (const auto* rest = expr.as<op::FieldsFrom>(); rest && !argument(0).fields.empty()) {
      for (size_t at = rest->index; at < argument(0).fields.size(); ++at)
        result.fields.push_back(argument(0).field(at));
      return result;
    }
    const auto* tuple = expr.as<op::MakeTuple>();
    for (size_t at = 0; at < expr.arguments.size(); ++at) {
      if (expr.as<op::Product>() || (tuple && at < tuple->spread.size() && tuple->spread[at])) {
        result.splice(argument(at), expr.arguments[at]->type);
      } else if (tuple) {
        result.fields.push_back(argument(at));
      } else if (expr.as<op::Choose>() && (at % 2 == 1 || at + 1 == expr.arguments.size())) {
        result.merge(argument(at));
      } else {
        result.whole.merge(argument(at).all());
      }
    }
    return result;
  }

  Columns traceNode(const Node& node) {
    const auto input = [&](size_t at) -> const Columns& { return of(node.inputs.at(at)); };
    Columns columns;
    if (const auto* load = node.as<step::Load>()) {
      const auto tables = resolve_(*load);
      for (const auto& column : load->request.columns) {
        auto& merged = columns.emplace_back();
        for (const auto& table : tables) merged.merge(traceLoaded(*load, column, table));
      }
    } else if (const auto* project = node.as<step::Project>()) {
      for (const auto& value : project->values) columns.push_back(trace(value, input(0)));
    } else if (const auto* group = node.as<step::Group>()) {
      columns.resize(group->keys.front().size());
      for (size_t from = 0; from < group->keys.size(); ++from) {
        for (size_t at = 0; at < columns.size(); ++at) columns[at].merge(trace(group->keys[from][at], input(from)));
      }
      for (const auto& measure : group->measures) columns.push_back(trace(measure.value, input(measure.input)));
    } else if (node.as<step::Union>()) {
      Trace merged;
      for (const auto& each : node.inputs) merged.merge({.fields = of(each)});
      columns = std::move(merged.fields);
    } else if (node.as<step::Stream>()) {
      columns.assign(node.columns.size(), {Trace{.fields = input(0)}.all()});
    } else {
      if (const auto* rank = node.as<step::Rank>()) {
        auto& position = columns.emplace_back();
        for (const auto& tie : rank->ties) position.whole.merge(trace(tie, input(0)).all());
      }
      for (const auto& each : node.inputs) columns.insert(columns.end(), of(each).begin(), of(each).end());
      if (const auto* flatten = node.as<step::Flatten>()) columns.push_back(trace(flatten->bag, input(0)));
    }
    return columns;
  }

  const LoadResolver& resolve_;
  std::unordered_map<const Node*, Columns> nodes_;
};

}  // namespace

std::vector<std::set<ColumnOrigin>> tracePlan(const NodePtr& rows, const Type& row, const LoadResolver& resolve) {
  const Tracer tracer(rows, resolve);
  const auto whole = row.isOpen() ? tracer.of(rows).front() : Trace{.fields = tracer.of(rows)};
  std::vector<std::set<ColumnOrigin>> fields;
  for (size_t at = 0; at < whole.fields.size(); ++at) fields.push_back(whole.field(at).all());
  if (fields.empty()) fields.push_back(whole.all());
  return fields;
}

}  // namespace drover
