#include "engine/pig/bind/scope.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnostics/suggest.h"
#include "engine/functions/untyped.h"
#include "engine/pig/bind/types.h"
#include "engine/values/cast.h"
#include "system/scope_exit.h"

namespace drover::pig {
namespace {

constexpr size_t kDeepestBinding =
    1500;  // nested aliases can stack expressions that each are within the parser's limit

// Each statement may double a schema.
constexpr size_t kMostFields = 200'000;

// Takes the type's fields, nested ones too, from `left`. False if they are too many.
bool fitsInto(const Type& type, size_t& left) {
  if (left == 0) return false;
  --left;
  if (!isContainer(type.kind())) return true;
  if (type.kind() != Kind::Tuple || type.isOpen()) return fitsInto(type.member(), left);
  return std::ranges::all_of(type.fields(), [&](const Field& field) { return fitsInto(field.type, left); });
}

std::vector<size_t> matchingFields(const Type& tuple, const std::string& name) {
  const auto& fields = tuple.fields();
  const auto suffix = "::" + name;
  std::vector<size_t> matches;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].name == name) return {i};
    if (fields[i].name.ends_with(suffix)) matches.push_back(i);
  }
  return matches;
}

std::vector<size_t> matchingFields(const Type& tuple, const Name& name) {
  auto matches = matchingFields(tuple, name.text);
  return matches.empty() && name.text != name.written ? matchingFields(tuple, name.written) : matches;
}

std::string unknownFieldHint(const Type& tuple, const Name& name) {
  if (tuple.isOpen()) return "there is no schema here: use a position such as $0, or name the fields with AS";
  std::vector<std::string> known;
  for (const auto& field : tuple.fields()) {
    const bool isBag = field.type.kind() == Kind::Bag;
    if (!matchingFields(isBag ? field.type.member() : field.type, name).empty() && !field.name.empty()) {
      return fmt::format("did you mean '{}.{}'?", field.name, name.written);
    }
    if (field.name.empty()) continue;
    known.push_back(field.name);
    if (field.name.contains("::")) known.push_back(field.name.substr(field.name.rfind("::") + 2));
  }
  if (auto hint = didYouMean(name.written, known); !hint.empty()) return hint;
  std::string list;
  for (size_t i = 0; i < tuple.fields().size() && list.size() < 200; ++i) {
    const auto& field = tuple.fields()[i];
    list += (i == 0 ? "" : ", ") + (field.name.empty() ? fmt::format("${}", i) : field.name);
  }
  return list.empty() ? "" : "the fields are " + list + (list.size() < 200 ? "" : "..");
}

Item fieldOf(const ExprPtr& tuple, size_t index) {
  return {fieldAt(tuple, index), tuple->type.isOpen() ? "" : tuple->type.fields()[index].name};
}

// The fields that a name, a position or a range means. `at` and `whole` give them.
std::vector<Item> select(const Type& tuple, const Expression& selector, const std::function<Item(size_t)>& at,
                         const std::function<ExprPtr()>& whole) {
  const auto* range = selector.as<form::Range>();
  if (range == nullptr) return {at(fieldIndex(tuple, selector))};
  const size_t first = range->hasFirst ? fieldIndex(tuple, selector.operands.front()) : 0;
  if (!range->hasLast && tuple.isOpen()) {
    return {{first == 0 ? whole() : makeExpr(op::FieldsFrom{first}, tuple, {whole()}, selector.span), "", true}};
  }
  const size_t end = range->hasLast ? fieldIndex(tuple, selector.operands.back()) + 1 : tuple.fields().size();
  if (range->hasLast && end <= first) throw Error(Fault::Definition, "this range runs backward", selector.span);
  std::vector<Item> items;
  for (size_t i = first; i < end; ++i) items.push_back(at(i));
  return items;
}

// The fields after a dot.
std::vector<Item> select(const ExprPtr& tuple, const Expression& dot) {
  std::vector<Item> items;
  for (const auto& selector : std::span(dot.operands).subspan(1)) {
    const auto more = select(tuple->type, selector, [&](size_t i) { return fieldOf(tuple, i); }, [&] { return tuple; });
    items.insert(items.end(), more.begin(), more.end());
  }
  return items;
}

Item oneOrTuple(const std::vector<Item>& items, const Span& span) {
  return items.size() == 1 && !items.front().spread ? items.front() : Item{tupleOf(items, span)};
}

}  // namespace

ExprPtr tupleOf(const std::vector<Item>& items, const Span& span) {
  if (items.size() == 1 && items.front().spread) return items.front().value;
  op::MakeTuple make;
  std::vector<ExprPtr> values;
  std::vector<Field> fields;
  std::vector<Type> single, spread;
  size_t fieldsLeft = kMostFields;
  for (const auto& item : items) {
    if (!fitsInto(item.value->type, fieldsLeft)) {
      throw Error(Fault::Definition, fmt::format("this has more than {} fields, nested ones included", kMostFields),
                  span);
    }
    values.push_back(item.value);
    make.spread.push_back(item.spread);
    fields.push_back({item.name, item.value->type});
    (item.spread ? spread : single).push_back(item.value->type);
  }
  if (spread.empty()) return makeExpr(op::MakeTuple{}, Type::tuple(std::move(fields)), std::move(values), span);
  return makeExpr(std::move(make), openTupleOf(single, spread), std::move(values), span);
}

ExprPtr orElse(const ExprPtr& value, const ExprPtr& otherwise) {
  return makeExpr(op::Choose{}, value->type, {makeExpr(op::IsNull{}, Kind::Boolean, {value}), otherwise, value});
}

std::vector<Item> fieldsOf(const ExprPtr& tuple) {
  if (tuple->type.isOpen()) return {{tuple, "", true}};
  std::vector<Item> items;
  for (size_t i = 0; i < tuple->type.fields().size(); ++i) items.push_back(fieldOf(tuple, i));
  return items;
}

size_t fieldIndex(const Type& tuple, const Expression& field) {
  if (const auto* position = field.as<form::Position>()) {
    if (tuple.isOpen() || position->index < tuple.fields().size()) return position->index;
    throw Error(
        Fault::Definition, fmt::format("there is no field ${}", position->index), field.span,
        fmt::format("positions start at $0, and there are {} fields: {}", tuple.fields().size(), tuple.describe()));
  }
  const Name& name = field.as<form::Named>()->name;
  const auto matches = matchingFields(tuple, name);
  if (matches.size() == 1) return matches.front();
  if (matches.empty()) {
    throw Error(Fault::Definition, fmt::format("unknown field '{}'", name.written), field.span,
                unknownFieldHint(tuple, name));
  }
  throw Error(Fault::Definition, fmt::format("the field '{}' is ambiguous", name.written), field.span,
              fmt::format("write {} or {}", tuple.fields()[matches[0]].name, tuple.fields()[matches[1]].name));
}

ExprPtr checkedCast(ExprPtr value, const Type& type, const Span& span) {
  if (value->type == type || canCast(value->type, type)) return convert(std::move(value), type, span);
  const Kind from = value->type.kind();
  throw Error(Fault::Definition, fmt::format("cannot cast {} to {}", value->type.describe(), type.describe()), span,
              type.kind() == Kind::DateTime ? "use ToDate"
              : from == Kind::DateTime      ? "use ToString, ToUnixTime or ToMilliSeconds"
              : from == Kind::Bag           ? "FLATTEN the bag, or use BagToString"
                                            : "");
}

Scope::Scope(const Scope& outer, const Type& bag)
    : environment_(outer.environment_), row_(bag.member()), outer_(&outer), visibleAliases_(outer.aliases_.size()) {}

void Scope::define(NestedAlias alias) { aliases_.push_back(std::move(alias)); }

ExprPtr Scope::wholeRow() const { return columnAt(0, row_); }

Item Scope::column(size_t index) const {
  if (outer_ != nullptr || row_.isOpen()) return fieldOf(wholeRow(), index);
  return {columnAt(index, row_.fieldType(index)), row_.fields()[index].name};
}

Item Scope::bind(const Expression& expression) {
  if (depth_ >= kDeepestBinding)
    throw Error(Fault::Definition, "this expression is nested too deeply", expression.span);
  ++depth_;
  const ScopeExit leave([&] { --depth_; });
  return std::visit([&](const auto& form) { return bindForm(form, expression); }, expression.form);
}

ExprPtr Scope::condition(const Expression& expression) {
  auto bound = value(expression);
  if (bound->type.kind() != Kind::Boolean && !isByteArray(bound->type.kind())) {
    throw Error(Fault::Definition, fmt::format("expected a condition, but this is {}", withArticle(bound->type)),
                expression.span);
  }
  return convert(std::move(bound), Kind::Boolean, expression.span);
}

std::vector<Item> Scope::expand(const Expression& expression) {
  if (!expression.as<form::Range>()) return {bind(expression)};
  return select(row_, expression, [&](size_t i) { return column(i); }, [&] { return wholeRow(); });
}

std::vector<Item> Scope::expand(const std::vector<Expression>& expressions) {
  std::vector<Item> items;
  for (const auto& expression : expressions) std::ranges::move(expand(expression), std::back_inserter(items));
  return items;
}

std::vector<SortKey> Scope::sortKeys(const std::vector<OrderKey>& keys) {
  std::vector<SortKey> bound;
  for (const auto& [field, descending] : keys) {
    for (const auto& item : expand(field)) {
      const Kind kind = item.value->type.kind();
      if ((kind == Kind::Bag || kind == Kind::Map) && !field.as<form::Range>() && outer_ == nullptr) {
        throw Error(Fault::Definition, fmt::format("cannot sort by {}", withArticle(kind)), field.span);
      }
      bound.push_back({item.value, descending});
    }
  }
  return bound;
}

ExprPtr Scope::count(const Expression& expression) {
  auto bound = value(expression);
  if (const Kind kind = bound->type.kind(); kind != Kind::Int && kind != Kind::Long && !isByteArray(kind)) {
    throw Error(Fault::Definition, fmt::format("LIMIT needs an int or a long, not {}", withArticle(kind)),
                expression.span);
  }
  return convert(std::move(bound), Kind::Long, expression.span);
}

std::optional<Item> Scope::nestedAlias(const Name& name) {
  const auto& aliases = outer_ == nullptr ? aliases_ : outer_->aliases_;
  size_t index = outer_ == nullptr ? aliases.size() : visibleAliases_;
  while (index > 0 && aliases[index - 1].name != name.written) --index;
  if (index-- == 0) return std::nullopt;
  const NestedAlias& alias = aliases[index];
  if (outer_ == nullptr) {
    if (alias.failure) std::rethrow_exception(alias.failure);
    return alias.item;
  }
  if (alias.definition == nullptr) return std::nullopt;
  if (const auto known = boundAgain_.find(index); known != boundAgain_.end()) return known->second;
  const ScopeExit restore([this, visible = std::exchange(visibleAliases_, index)] { visibleAliases_ = visible; });
  try {
    return boundAgain_[index] = bind(*alias.definition);
  } catch (const Error&) {
    if (matchingFields(row_, name).empty()) throw;
    return boundAgain_[index] = column(fieldIndex(row_, {form::Named{name}, {}, name.span}));
  }
}

Item Scope::bindForm(const form::Literal& form, const Expression& expression) {
  Arena arena;
  try {
    return {literal(form.type.kind() == form.value.value().kind() || form.value.value().isNull()
                        ? form.value.value()
                        : castValue(form.value.value(), form.type, Zone(), arena),
                    form.type)};
  } catch (const Error& error) {
    throw Error(Fault::Definition, error.what(), expression.span);
  }
}

Item Scope::bindForm(const form::Named& form, const Expression& expression) {
  if (auto item = nestedAlias(form.name)) return std::move(*item);
  if (matchingFields(row_, form.name).empty()) {
    const auto& name = form.name.written;
    if (outer_ != nullptr && !matchingFields(outer_->row_, form.name).empty()) {
      throw Error(Fault::Definition, fmt::format("unknown field '{}'", name), expression.span,
                  "a nested operator sees the fields of its bag, not those of the outer row");
    }
    if (environment_.relations.contains(form.name.text) && !unknownFieldHint(row_, form.name).starts_with("did")) {
      throw Error(Fault::Definition, fmt::format("'{}' is a relation, and not a field here", name), expression.span,
                  fmt::format("to aggregate it, GROUP it first; to use its only row, write {}.field", name));
    }
  }
  return column(fieldIndex(row_, expression));
}

Item Scope::bindForm(const form::Position&, const Expression& expression) {
  return column(fieldIndex(row_, expression));
}

Item Scope::bindForm(const form::Range&, const Expression& expression) {
  return {tupleOf(expand(expression), expression.span)};
}

const Relation* Scope::scalarRelation(const Expression& expression) {
  const auto* named = expression.as<form::Named>();
  if (named == nullptr || nestedAlias(named->name) || !matchingFields(row_, named->name).empty()) return nullptr;
  return environment_.findRelation(named->name);
}

Item Scope::scalar(const Relation& relation, const Expression& dot) {
  const auto whole = [&] { return makeExpr(op::Scalar{relation.node, 0}, relation.row, {}, dot.span); };
  if (relation.row.isOpen()) return oneOrTuple(select(whole(), dot), dot.span);
  const auto at = [&](size_t index) {
    const auto& [name, type] = relation.row.fields()[index];
    return Item{makeExpr(op::Scalar{relation.node, index}, type, {}, dot.span), name};
  };
  std::vector<Item> items;
  for (const auto& selector : std::span(dot.operands).subspan(1)) {
    std::ranges::move(select(relation.row, selector, at, whole), std::back_inserter(items));
  }
  return oneOrTuple(items, dot.span);
}

Item Scope::bindForm(const form::Dot&, const Expression& expression) {
  const Span& span = expression.span;
  if (const auto* relation = scalarRelation(expression.operands.front())) return scalar(*relation, expression);
  auto base = value(expression.operands.front());
  if (base->type.kind() == Kind::Bytes) base = castTo(base, Type::openTuple(Kind::Bytes), span);
  switch (base->type.kind()) {
    case Kind::Tuple: return oneOrTuple(select(base, expression), span);
    case Kind::Bag: {
      auto body = tupleOf(select(columnAt(0, base->type.member()), expression), span);
      const Type type = Type::bag(body->type);
      return {makeExpr(op::Each{std::move(body), true}, type, {std::move(base)}, span)};
    }
    case Kind::Any: {
      std::vector<ExprPtr> arguments{std::move(base)};
      for (const auto& selector : std::span(expression.operands).subspan(1)) {
        if (selector.as<form::Range>()) throw Error(Fault::Definition, "a range needs a schema here", selector.span);
        arguments.push_back(literal(Value(static_cast<int32_t>(fieldIndex(Kind::Tuple, selector))), Kind::Int));
      }
      return {environment_.callBuiltIn(kProjectAny, std::move(arguments), span)};
    }
    default:
      throw Error(Fault::Definition, fmt::format("{} has no fields", withArticle(base->type)), span,
                  base->type.kind() == Kind::Map ? "to look up a key, write map#'key'" : "");
  }
}

Item Scope::bindForm(const form::LookUp& form, const Expression& expression) {
  auto map = value(expression.operands.front());
  if (isByteArray(map->type.kind())) map = convert(map, Type::map(map->type), expression.span);
  if (map->type.kind() != Kind::Map) {
    throw Error(Fault::Definition, fmt::format("# needs a map, but this is {}", withArticle(map->type)),
                expression.operands.front().span);
  }
  const Type type = map->type.member();
  return {form.key ? makeExpr(op::LookUp{*form.key}, type, {std::move(map)}, expression.span) : literal({}, type)};
}

}  // namespace drover::pig
