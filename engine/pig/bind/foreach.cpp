#include "engine/pig/bind/foreach.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engine/functions/untyped.h"
#include "engine/pig/bind/types.h"

namespace drover::pig {
namespace {

// What one item of a GENERATE adds to each row.
struct Part {
  enum class Mode { Field, Tuple, Bag };

  Mode mode;
  ExprPtr value;
  Type fields;  // a tuple: their names and types, after AS
  Span span;
  bool mayBeNull = false;      // as a whole, which in a tuple of unknown width counts as one field
  bool mayBeWider = false;     // than `fields` says
  bool isNamedByCall = false;  // Pig numbers such names, so that they never clash
};

// What FLATTEN makes of a null: one row with one null field.
ExprPtr rowOfNull(const Type& type) {
  Arena arena;
  ValueWriter writer(arena);
  const size_t tuple = type.kind() == Kind::Bag ? writer.open(Kind::Tuple) : 0;
  writer.put(Value());
  if (type.kind() == Kind::Bag) writer.close(tuple);
  return literal({type.kind(), writer.finish()}, type);
}

Type prefixed(const Type& tuple, const std::string& prefix) {
  if (tuple.isOpen()) return tuple;
  auto fields = tuple.fields();
  for (auto& field : fields) {
    if (!field.name.empty()) field.name = (prefix.empty() ? "null" : prefix) + "::" + field.name;
  }
  return Type::tuple(std::move(fields));
}

Type declaredAs(const DeclaredFields& as, const Type& actual) {
  if (!actual.isOpen() && actual.fields().size() != as.fields.size()) {
    const bool isTuple = actual.fields().size() == 1 && isContainer(actual.fieldType(0).kind());
    throw Error(Fault::Definition,
                fmt::format("AS names {} fields, but this item gives {}: {}", as.fields.size(), actual.fields().size(),
                            actual.describe()),
                as.span, isTuple ? "to name what is inside, FLATTEN it" : "");
  }
  try {
    auto fields = refine(Type::tuple(as.fields), actual, true);
    for (size_t i = 0; i < as.fields.size(); ++i)
      checkedCast(columnAt(0, actual.fieldType(i)), fields.fieldType(i), as.span);
    return fields;
  } catch (Error& error) {
    error.locate(as.span);
    throw;
  }
}

bool isCondition(const Expression& value) {
  return value.as<form::Compare>() || value.as<form::Matches>() || value.as<form::And>() || value.as<form::Or>() ||
         value.as<form::Not>() || value.as<form::IsNull>() || value.as<form::In>();
}

Part plainPart(const Item& item, const Span& span) {
  if (item.spread) return {Part::Mode::Tuple, item.value, item.value->type, span};
  return {Part::Mode::Field, item.value, Type::tuple({{item.name, item.value->type}}), span};
}

// `hasNames` says that other items of the GENERATE have names, which a relation without a schema would lose.
Part flattenedPart(Scope& scope, const Item& item, const GenerateItem& written, bool hasNames) {
  const Span& span = written.value.span;
  const Type& type = item.value->type;
  switch (type.kind()) {
    case Kind::Tuple: {
      const auto* call = item.value->as<op::Call>();
      const bool mayBeWider = call != nullptr && call->binding->name.ends_with(".BagToTuple") && !written.as;
      return {Part::Mode::Tuple, item.value, prefixed(type, item.name), span, true, mayBeWider};
    }
    case Kind::Bag:
      return {Part::Mode::Bag, item.value, prefixed(type.member(), item.name), span,
              item.value->as<op::Call>() != nullptr};
    case Kind::Map: {
      const Type entry = Type::tuple({{"key", Kind::CharArray}, {"value", type.member()}});
      return {Part::Mode::Bag, makeExpr(op::Entries{}, Type::bag(entry), {item.value}, span),
              prefixed(entry, item.name), span};
    }
    case Kind::Any: {
      if (isNullLiteral(*item.value) && !written.as) return plainPart(item, span);
      const auto rows = scope.environment().callBuiltIn(kRowsOfAny, {item.value}, span);
      const bool isOneField = !written.as && (hasNames || !item.name.empty());
      return {Part::Mode::Bag, rows,      isOneField ? Type::tuple({{item.name, Kind::Any}}) : Kind::Tuple, span,
              false,           isOneField};
    }
    default: return plainPart(item, span);
  }
}

std::vector<Part> bindItem(Scope& scope, const GenerateItem& written, bool hasNames) {
  const Span& span = written.value.span;
  if (isCondition(written.value)) {
    throw Error(Fault::Definition, "a condition cannot be generated as a value", span,
                "write (condition ? true : false)");
  }
  auto items = scope.expand(written.value);
  if (written.as && written.value.as<form::Range>() && !written.flattened) {
    const auto fields = declaredAs(*written.as, tupleOf(items, span)->type);
    if (items.size() == 1 && items.front().spread) return {{Part::Mode::Tuple, items.front().value, fields, span}};
    std::vector<Part> parts;
    for (size_t i = 0; i < items.size(); ++i) {
      parts.push_back({Part::Mode::Field, items[i].value, Type::tuple({fields.fields()[i]}), span});
    }
    return parts;
  }
  if (written.as && items.size() != 1) items = {{tupleOf(items, span)}};
  std::vector<Part> parts;
  for (const auto& item : items) {
    parts.push_back(written.flattened && !item.spread ? flattenedPart(scope, item, written, hasNames)
                                                      : plainPart(item, span));
    if (written.as) parts.back().fields = declaredAs(*written.as, parts.back().fields);
    parts.back().isNamedByCall = !written.as && (item.value->as<op::Call>() || written.value.as<form::Call>());
  }
  return parts;
}

void checkNames(const std::vector<Part>& parts) {
  if (std::ranges::any_of(parts, [](const Part& part) { return part.fields.isOpen(); })) return;
  std::set<std::string_view> names;
  for (const auto& part : parts) {
    for (const auto& [name, type] : part.fields.fields()) {
      if (name.empty() || name.starts_with("null::") || part.isNamedByCall || names.insert(name).second) continue;
      throw Error(Fault::Definition, fmt::format("two fields are named '{}'", name), part.span, "rename one with AS");
    }
  }
}

std::vector<Part> bindItems(Scope& scope, const std::vector<GenerateItem>& items) {
  const bool hasNames =
      std::ranges::any_of(items, [](const GenerateItem& item) { return item.as || item.value.as<form::Named>(); });
  std::vector<Part> parts;
  bool isKnown = true;
  for (const auto& item : items) {
    try {
      std::ranges::move(bindItem(scope, item, hasNames), std::back_inserter(parts));
    } catch (const Error& error) {
      // Where AS says what the item gives, later statements can still be checked.
      scope.environment().record(error);
      isKnown = isKnown && item.as && !scope.environment().current.isUnsettled;
      if (!isKnown) continue;
      const Type fields = refine(Type::tuple(item.as->fields), Kind::Any, true);
      parts.push_back({Part::Mode::Tuple, literal({}, fields), fields, item.value.span});
    }
  }
  if (!isKnown) throw Unknowable{};
  checkNames(parts);
  return parts;
}

// `value` is the part's own, or one tuple of its bag.
void addFields(const Part& part, ExprPtr value, std::vector<Item>& items) {
  if (part.fields.isOpen()) items.push_back({part.mayBeNull ? orElse(value, rowOfNull(value->type)) : value, "", true});
  for (size_t i = 0; i < part.fields.fields().size(); ++i) {
    const auto& [name, type] = part.fields.fields()[i];
    auto field = convert(part.mode == Part::Mode::Field ? value : fieldAt(value, i), type, part.span);
    // Names inside a container live in the expression's type.
    if (isContainer(type.kind()) && field->type.describe() != type.describe())
      field = makeExpr(op::Cast{}, type, {field});
    items.push_back({std::move(field), name});
  }
}

ExprPtr each(ExprPtr bag, ExprPtr body, const Span& span) {
  const Type type = body->type.kind() == Kind::Bag ? body->type : Type::bag(body->type);
  return makeExpr(op::Each{std::move(body)}, type, {std::move(bag)}, span);
}

ExprPtr product(std::vector<ExprPtr> factors, const std::vector<Type>& tuples, const Span& span) {
  std::vector<Item> items;
  for (const auto& tuple : tuples) std::ranges::move(fieldsOf(columnAt(0, tuple)), std::back_inserter(items));
  return makeExpr(op::Product{}, Type::bag(tupleOf(items, span)->type), std::move(factors), span);
}

// The body of a nested FOREACH: a tuple, or a bag of them where it flattens bags.
ExprPtr nestedBody(const std::vector<Part>& parts, const Span& span) {
  std::vector<ExprPtr> factors;
  std::vector<Type> tuples;
  std::vector<Item> pending;
  const auto addPending = [&] {
    if (pending.empty()) return;
    factors.push_back(tupleOf(std::exchange(pending, {}), span));
    tuples.push_back(factors.back()->type);
  };
  for (const auto& part : parts) {
    if (part.mode != Part::Mode::Bag) {
      addFields(part, part.value, pending);
      continue;
    }
    addPending();
    std::vector<Item> items;
    addFields(part, columnAt(0, part.value->type.member()), items);
    factors.push_back(each(orElse(part.value, rowOfNull(part.value->type)), tupleOf(items, span), span));
    tuples.push_back(factors.back()->type.member());
  }
  addPending();
  return factors.size() == 1 ? factors.front() : product(std::move(factors), tuples, span);
}

Item nestedInput(Scope& scope, const Expression& input) {
  auto item = scope.bind(input);
  const Type type = item.value->type;
  if (isByteArray(type.kind())) item.value = convert(item.value, Type::bag(Type::openTuple(type)), input.span);
  if (item.value->type.kind() != Kind::Bag) {
    throw Error(Fault::Definition, fmt::format("a nested operator needs a bag, but this is {}", withArticle(type)),
                input.span);
  }
  return item;
}

ExprPtr nestedOperator(Scope& scope, const NestedStatement& nested) {
  using enum NestedStatement::Operator;
  if (nested.what == Cross) {
    std::vector<ExprPtr> bags;
    std::vector<Type> tuples;
    for (const auto& input : nested.inputs) {
      const auto [bag, name, spread] = nestedInput(scope, input);
      bags.push_back(bag);
      tuples.push_back(prefixed(bag->type.member(), name));
    }
    return product(std::move(bags), tuples, nested.span);
  }
  const auto bag = nestedInput(scope, nested.inputs.front()).value;
  Scope members(scope, bag->type);
  switch (nested.what) {
    case Filter: return makeExpr(op::Where{members.condition(*nested.argument)}, bag->type, {bag}, nested.span);
    case Order: return makeExpr(op::Order{members.sortKeys(nested.keys)}, bag->type, {bag}, nested.span);
    case Limit: return makeExpr(op::Take{}, bag->type, {bag, scope.count(*nested.argument)}, nested.span);
    case Foreach: return each(bag, nestedBody(bindItems(members, nested.items), nested.span), nested.span);
    default: return makeExpr(op::Unique{}, bag->type, {bag}, nested.span);
  }
}

NestedAlias bindNested(Scope& scope, const NestedStatement& nested) {
  NestedAlias alias{nested.alias};
  const bool isExpression = nested.what == NestedStatement::Operator::None;
  if (isExpression) alias.definition = &nested.inputs.front();
  try {
    alias.item = isExpression ? scope.bind(*alias.definition) : Item{nestedOperator(scope, nested), nested.alias};
    if (isExpression && alias.definition->as<form::Dot>() && alias.item.value->as<op::Each>()) {
      alias.item.name = nested.alias;
      alias.definition = nullptr;
    }
  } catch (const Error&) {
    alias.failure = std::current_exception();
  }
  return alias;
}

}  // namespace

void project(const std::vector<Item>& items, NodePtr input, Relation& result) {
  const auto tuple = tupleOf(items, result.span);
  result.row = tuple->type;
  result.node = makeNode(step::Project{result.row.isOpen() ? std::vector{tuple} : tuple->arguments}, {std::move(input)},
                         result.alias, result.span);
}

void bindForeach(Environment& environment, const clause::Foreach& foreach, const Relation& input, Relation& result) {
  Scope scope(environment, input.row);
  for (const auto& nested : foreach.block) {
    auto alias = bindNested(scope, nested);
    if (!alias.failure && alias.item.value->type.kind() == Kind::Bag) {
      result.nested[alias.name] = alias.item.value->type.member();
    }
    scope.define(std::move(alias));
  }
  const auto parts = bindItems(scope, foreach.items);

  // What is flattened, and what stands beside it, is computed once for each input row.
  NodePtr node = input.node;
  std::vector<ExprPtr> values;
  for (const auto& part : parts) values.push_back(part.value);
  if (std::ranges::any_of(parts, [](const Part& part) { return part.mode != Part::Mode::Field; })) {
    node = makeNode(step::Project{values}, {node}, result.alias, result.span);
    for (size_t i = 0; i < parts.size(); ++i) values[i] = columnAt(i, values[i]->type);
  }
  std::vector<Item> items, wider;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].mode == Part::Mode::Bag) {
      node = makeNode(step::Flatten{values[i]}, {node}, result.alias, result.span);
      values[i] = columnAt(node->columns.size() - 1, values[i]->type.member());
    }
    addFields(parts[i], values[i], items);
    Part whole = parts[i];
    if (whole.mayBeWider) whole.fields = Kind::Tuple;
    addFields(whole, whole.mayBeWider ? castTo(values[i], Kind::Tuple) : values[i], wider);
  }
  if (std::ranges::any_of(parts, &Part::mayBeWider)) {
    project(wider, node, result);
    result.wider = result.node;
  }
  project(items, node, result);
}

}  // namespace drover::pig
