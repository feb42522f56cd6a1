// The operators that bring rows together: GROUP, JOIN, CROSS, UNION and CUBE.
#include <fmt/format.h>

#include <algorithm>

#include "engine/pig/bind/binder.h"
#include "engine/pig/bind/foreach.h"
#include "engine/pig/bind/types.h"

namespace drover::pig {
namespace {

constexpr size_t kMostCombinations = 1 << 16;
constexpr double kGroupsOfAny = 1000;

std::vector<ExprPtr> valuesOf(const std::vector<Item>& items) {
  std::vector<ExprPtr> values;
  for (const auto& item : items) values.push_back(item.value);
  return values;
}

// Pig takes key fields out of a row and puts them back, which lengthens a row that was too short to have them.
Relation paddedToKeys(Relation input, const clause::Keys& keys) {
  size_t width = 0;
  for (const auto& key : keys.values) {
    if (const auto* position = key.as<form::Position>()) width = std::max(width, position->index + 1);
  }
  if (!input.row.isOpen() || width < 2) return input;
  const auto row = columnAt(0, input.row);
  std::vector<Item> items;
  for (size_t i = 0; i < width; ++i) items.push_back({fieldAt(row, i)});
  items.push_back({makeExpr(op::FieldsFrom{width}, input.row, {row}), "", true});
  project(items, input.node, input);
  return input;
}

// In Pig, the group of a null tuple is an empty one.
ExprPtr loneKey(const ExprPtr& key) {
  if (key->type.kind() != Kind::Tuple) return key;
  return orElse(key, literal({Kind::Tuple, std::string_view()}, key->type));
}

// The fields of a Group's result: the key, and the bags that follow it.
std::vector<Item> groupItems(const std::vector<Item>& keys, const std::vector<Field>& bags, const Span& span) {
  std::vector<Item> key;
  for (const auto& part : keys) key.push_back({columnAt(key.size(), part.value->type), part.name});
  std::vector<Item> items{{key.empty()       ? literal(Value::text("all"), Kind::CharArray)
                           : key.size() == 1 ? loneKey(key.front().value)
                                             : tupleOf(key, span),
                           "group"}};
  for (const auto& [name, tuple] : bags)
    items.push_back({columnAt(keys.size() + items.size() - 1, Type::bag(tuple)), name});
  return items;
}

void joinAll(const std::vector<Relation>& inputs, const std::vector<step::Join>& steps, Relation& result) {
  NodePtr node;
  std::vector<Item> items;
  for (size_t i = 0; i < inputs.size(); ++i) {
    for (auto& item : itemsOf(inputs[i], node ? node->columns.size() : 0)) {
      if (!item.name.empty()) item.name = inputs[i].alias + "::" + item.name;
      items.push_back(std::move(item));
    }
    node = i == 0 ? inputs[i].node : makeNode(steps[i - 1], {node, inputs[i].node}, result.alias, result.span);
  }
  result.node = node;
  result.row = tupleOf(items, result.span)->type;
  if (result.row.isOpen()) project(items, node, result);
}

// Where a field goes in a UNION ONSCHEMA: `a::n` merges with `n`, but not with `b::n`.
std::optional<size_t> placeByName(const std::vector<Field>& merged, const std::vector<bool>& taken, const Field& field,
                                  const Relation& input, const Span& span) {
  const auto exact = std::ranges::find(merged, field.name, &Field::name);
  if (exact != merged.end()) return exact - merged.begin();
  std::optional<size_t> place;
  for (size_t i = 0; i < taken.size(); ++i) {
    if (taken[i] || std::ranges::contains(input.row.fields(), merged[i].name, &Field::name)) continue;
    if (!merged[i].name.ends_with("::" + field.name) && !field.name.ends_with("::" + merged[i].name)) continue;
    if (place) {
      throw Error(Fault::Definition,
                  fmt::format("'{}' matches both '{}' and '{}'", field.name, merged[*place].name, merged[i].name),
                  span);
    }
    place = i;
  }
  return place;
}

// For each input, where each of its fields goes among `merged`.
std::vector<std::vector<size_t>> mergeSchemas(const std::vector<Relation>& inputs, bool byName, const Span& span,
                                              std::vector<Field>& merged) {
  std::vector<std::vector<size_t>> places;
  for (const auto& input : inputs) {
    if (input.row.isOpen()) {
      throw Error(Fault::Definition, fmt::format("UNION ONSCHEMA needs a schema, and '{}' has none", input.alias),
                  span);
    }
    auto& own = places.emplace_back();
    std::vector<bool> taken(merged.size());
    for (const auto& field : input.row.fields()) {
      if (byName && field.name.empty()) {
        throw Error(Fault::Definition,
                    fmt::format("UNION ONSCHEMA needs names, and ${} of '{}' has none", own.size(), input.alias), span);
      }
      const size_t place = byName ? placeByName(merged, taken, field, input, span).value_or(merged.size()) : own.size();
      own.push_back(place);
      if (place == merged.size()) merged.push_back(field);
      if (place >= taken.size()) continue;
      taken[place] = true;
      auto& [name, type] = merged[place];
      const auto common = commonType(type, field.type, Insides::Forget);
      if (!common) {
        throw Error(Fault::Definition,
                    fmt::format("{} is {} in '{}', but {} in an earlier input",
                                field.name.empty() ? fmt::format("${}", place) : "'" + field.name + "'",
                                withArticle(field.type), input.alias, withArticle(type)),
                    span, byName ? "cast one of them" : "UNION goes by position; UNION ONSCHEMA goes by name");
      }
      type = *common;
      if (name.empty() || (byName && field.name.size() < name.size())) name = field.name;
    }
  }
  return places;
}

// One tuple for each way to blank dimensions, with true for those that are kept.
ExprPtr combinations(const clause::Cube& cube, const std::vector<size_t>& widths, const Span& span) {
  std::vector<std::vector<bool>> rows(1);
  for (size_t part = 0; part < widths.size(); ++part) {
    const size_t width = widths[part];
    const size_t ways = cube.parts[part].rollup ? width + 1 : size_t{1} << std::min<size_t>(width, 20);
    if (rows.size() * ways > kMostCombinations) {
      throw Error(Fault::Definition, fmt::format("this makes more than {} rows of each row", kMostCombinations), span);
    }
    std::vector<std::vector<bool>> longer;
    for (const auto& row : rows) {
      for (size_t way = 0; way < ways; ++way) {
        auto& next = longer.emplace_back(row);
        for (size_t i = 0; i < width; ++i)
          next.push_back(cube.parts[part].rollup ? i + way < width : (way >> i & 1) == 0);
      }
    }
    rows = std::move(longer);
  }
  Arena arena;
  ValueWriter writer(arena);
  for (const auto& row : rows) {
    const size_t start = writer.open(Kind::Tuple);
    for (const bool keeps : row) writer.put(Value(keeps));
    writer.close(start);
  }
  return literal({Kind::Bag, writer.finish()},
                 Type::bag(Type::tuple(std::vector<Field>(rows.front().size(), {"", Kind::Boolean}))));
}

ExprPtr unknownIfNull(const ExprPtr& value) {
  const Kind kind = value->type.kind();
  if (kind != Kind::CharArray && !isByteArray(kind)) return value;
  return orElse(value, literal({kind == Kind::Bytes ? kind : Kind::CharArray, "unknown"}, kind));
}

}  // namespace

std::vector<std::vector<Item>> Binder::bindKeys(const std::vector<clause::Keys>& keys, const Inputs& inputs) {
  using enum clause::Keys::Mode;
  std::vector<std::vector<Item>> bound(inputs.size());
  if (std::ranges::all_of(keys, [](const clause::Keys& key) { return key.mode == All; })) return bound;
  std::vector<Type> types;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Span& span = keys[i].span;
    auto& items = bound[i] = Scope(environment_, inputs[i].row).expand(keys[i].values);
    if (keys[i].mode == All) items = {{literal(Value::text("all"), Kind::CharArray)}};
    if (keys[i].mode == Any) {
      const auto draw = environment_.callBuiltIn("org.apache.pig.builtin.RANDOM", {}, span);
      items = {{castTo(
          makeExpr(op::Compute{Arithmetic::Multiply}, Kind::Double, {draw, literal(Value(kGroupsOfAny), Kind::Double)}),
          Kind::Int)}};
    }
    if (std::ranges::any_of(items, &Item::spread)) items = {{tupleOf(items, span)}};
    if (i > 0 && items.size() != types.size()) {
      throw Error(Fault::Definition,
                  fmt::format("{} keys cannot match the first input's {}", items.size(), types.size()), span);
    }
    for (size_t k = 0; k < items.size(); ++k) {
      const Type& type = items[k].value->type;
      if (items.size() == 1 && (type.kind() == Kind::Bag || type.kind() == Kind::Map)) {
        throw Error(Fault::Definition, fmt::format("{} cannot be a key", withArticle(type)), span);
      }
      if (i == 0) types.push_back(type);
      const auto common = commonType(types[k], type);
      if (!common) {
        throw Error(Fault::Definition,
                    fmt::format("a key of type {} cannot match one of type {}", type.describe(), types[k].describe()),
                    span, "cast one of them");
      }
      types[k] = *common;
    }
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    for (size_t k = 0; k < types.size(); ++k) bound[i][k].value = convert(bound[i][k].value, types[k], keys[i].span);
  }
  return bound;
}

void Binder::bindClause(const clause::Group& group, const Inputs& inputs, Relation& result) {
  const auto keys = bindKeys(group.keys, inputs);
  step::Group step;
  std::vector<NodePtr> nodes;
  std::vector<Field> bags;
  for (size_t i = 0; i < inputs.size(); ++i) {
    nodes.push_back(paddedToKeys(inputs[i], group.keys[i]).node);
    step.keys.push_back(valuesOf(keys[i]));
    step.measures.push_back({Measure::Op::Collect, i, tupleOf(itemsOf(inputs[i]), result.span)});
    bags.push_back({inputs[i].alias, inputs[i].row});
  }
  auto node = makeNode(std::move(step), std::move(nodes), result.alias, result.span);
  const auto items = groupItems(keys.front(), bags, result.span);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!group.keys[i].inner || inputs.size() == 1) continue;
    const auto isEmpty = environment_.callBuiltIn("org.apache.pig.builtin.IsEmpty", {items[i + 1].value}, result.span);
    node = makeNode(step::Filter{makeExpr(op::Not{}, Kind::Boolean, {isEmpty})}, {node}, result.alias, result.span);
  }
  project(items, node, result);
}

void Binder::bindClause(const clause::Join& join, const Inputs& inputs, Relation& result) {
  const auto keys = bindKeys(join.keys, inputs);
  Inputs sides = inputs;
  for (size_t side = 0; side < 2; ++side) {
    if (!(side == 0 ? join.keepsLeft : join.keepsRight)) continue;
    if (const auto& other = inputs[1 - side]; other.row.isOpen()) {
      throw Error(Fault::Definition,
                  fmt::format("this outer join pads '{}' with nulls, so it needs a schema", other.alias), result.span,
                  "name its fields with AS");
    }
    sides[side] = paddedToKeys(inputs[side], join.keys[side]);
  }
  std::vector<step::Join> steps;
  for (size_t i = 1; i < inputs.size(); ++i) {
    steps.push_back({valuesOf(keys.front()), valuesOf(keys[i]), join.keepsLeft, join.keepsRight});
  }
  joinAll(sides, steps, result);
}

void Binder::bindClause(const clause::Cross&, const Inputs& inputs, Relation& result) {
  joinAll(inputs, std::vector<step::Join>(inputs.size() - 1), result);
}

void Binder::bindClause(const clause::Union& clause, const Inputs& inputs, Relation& result) {
  const bool hasSchema =
      clause.onSchema || std::ranges::all_of(inputs, [&](const Relation& input) {
        return !input.row.isOpen() && input.row.fields().size() == inputs.front().row.fields().size();
      });
  std::vector<Field> merged;
  std::vector<std::vector<size_t>> places;
  std::vector<Type> rows;
  for (const auto& input : inputs) rows.push_back(input.row);
  if (hasSchema) places = mergeSchemas(inputs, clause.onSchema, result.span, merged);
  result.row = hasSchema ? Type::tuple(merged) : openTupleOf({}, rows);

  std::vector<NodePtr> nodes;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto items = itemsOf(inputs[i]);
    std::vector<ExprPtr> values;
    if (hasSchema) {
      for (const auto& field : merged) values.push_back(literal({}, field.type));
      for (size_t k = 0; k < items.size(); ++k) {
        values[places[i][k]] = castTo(items[k].value, merged[places[i][k]].type, result.span);
      }
    } else {
      values = {makeExpr(op::MakeTuple{{items.front().spread}}, result.row, valuesOf(items), result.span)};
    }
    const bool fits = inputs[i].row == result.row && (!hasSchema || std::ranges::is_sorted(places[i]));
    nodes.push_back(fits ? inputs[i].node
                         : makeNode(step::Project{values}, {inputs[i].node}, result.alias, result.span));
  }
  result.node =
      nodes.size() == 1 ? nodes.front() : makeNode(step::Union{}, std::move(nodes), result.alias, result.span);
}

void Binder::bindClause(const clause::Cube& cube, const Inputs& inputs, Relation& result) {
  const Relation& input = inputs.front();
  if (input.row.isOpen()) throw Error(Fault::Definition, "CUBE needs a schema", result.span, "name the fields with AS");
  Scope scope(environment_, input.row);
  std::vector<Item> items;
  std::vector<size_t> widths;
  std::vector<bool> isDimension(input.row.fields().size());
  for (const auto& part : cube.parts) {
    const auto dimensions = scope.expand(part.fields);
    widths.push_back(dimensions.size());
    for (const auto& dimension : dimensions) {
      const auto* column = dimension.value->as<op::ColumnAt>();
      if (column != nullptr && isDimension[column->index]) {
        throw Error(Fault::Definition, fmt::format("'{}' is a dimension twice", dimension.name), result.span);
      }
      if (column != nullptr) isDimension[column->index] = true;
      items.push_back(dimension);
    }
  }
  const auto masks = combinations(cube, widths, result.span);
  const auto mask = columnAt(isDimension.size(), masks->type.member());
  const size_t dimensions = items.size();
  for (size_t i = 0; i < dimensions; ++i) {
    const Type type = items[i].value->type;
    items[i].value = makeExpr(op::Choose{}, type, {fieldAt(mask, i), unknownIfNull(items[i].value), literal({}, type)});
  }
  const auto fields = itemsOf(input);
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!isDimension[i]) items.push_back(fields[i]);
  }
  Relation blanked = result;
  project(items, makeNode(step::Flatten{masks}, {input.node}, result.alias, result.span), blanked);

  auto keys = itemsOf(blanked);
  const Measure rows{Measure::Op::Collect, 0, tupleOf(keys, result.span)};
  keys.resize(dimensions);
  project(groupItems(keys, {{"cube", blanked.row}}, result.span),
          makeNode(step::Group{{valuesOf(keys)}, {rows}}, {blanked.node}, result.alias, result.span), result);
}

}  // namespace drover::pig
