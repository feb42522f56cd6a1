#include "engine/pig/bind/environment.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnostics/suggest.h"

namespace drover::pig {
namespace {

void merge(std::vector<size_t>& into, const std::vector<size_t>& more) {
  std::vector<size_t> both;
  std::ranges::set_union(into, more, std::back_inserter(both));
  into = std::move(both);
}

bool isSorted(const Expr& bag) {
  const bool keepsOrder = bag.as<op::Each>() || bag.as<op::Where>() || bag.as<op::Take>() || bag.as<op::Cast>();
  return keepsOrder ? isSorted(*bag.arguments.front()) : bag.as<op::Order>() != nullptr;
}

ExprPtr bindCall(const Function& function, CallSite site, std::vector<ExprPtr> values, const Span& span) {
  site.arguments.resize(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    site.arguments[i].type = values[i]->type;
    site.arguments[i].sorted = isSorted(*values[i]);
    if (const auto* constant = values[i]->as<op::Literal>()) site.arguments[i].constant = constant->value;
  }
  auto binding = bindFunction(function, site);
  for (size_t i = 0; i < std::min(values.size(), binding->parameters.size()); ++i) {
    values[i] = convert(values[i], binding->parameters[i], span);
  }
  const Type type = binding->result.type;
  return makeExpr(op::Call{std::move(binding)}, type, std::move(values), span);
}

}  // namespace

void Ancestry::add(const Ancestry& other) {
  merge(mistakes, other.mistakes);
  merge(loads, other.loads);
  depth = std::max(depth, other.depth);
  isUnsettled |= other.isUnsettled;
}

Relation Relation::asWritten() const {
  return wider && node ? Relation{alias, wider, wider->columns.front(), span, ancestry} : *this;
}

const Relation* Environment::findRelation(const Name& name) {
  auto found = relations.find(name.text);
  if (found == relations.end()) found = relations.find(name.written);
  if (found == relations.end()) return nullptr;
  current.add(found->second.ancestry);
  if (!found->second.node) throw Unknowable{};
  return &found->second;
}

const Relation& Environment::requireRelation(const Name& name) {
  if (const auto* relation = findRelation(name)) return *relation;
  std::vector<std::string> known;
  for (const auto& relation : relations) {
    if (relation.first != "@") known.push_back(relation.first);
  }
  const auto message = name.text == "@" ? "no relation has been defined yet" : "unknown alias '" + name.written + "'";
  record(Error(Fault::Definition, message, name.span, didYouMean(name.text, known)), true);
  throw Unknowable{};
}

void Environment::record(const Error& error, bool matters) {
  for (const auto& diagnostic : error.diagnostics()) {
    if (!current.isUnsettled) current.mistakes.push_back(mistakes.size());
    mistakes.push_back({diagnostic, matters});
  }
}

bool Environment::isUnknownToPig(const Error& error) const {
  return functions->registrations().empty() && std::string_view(error.what()).starts_with("unknown");
}

StorageCall Environment::resolve(const StorageCall& call) const {
  const auto found = definitions.find(call.name);
  if (found == definitions.end()) return call;
  return {found->second.name, call.arguments.empty() ? found->second.arguments : call.arguments};
}

bool Environment::hasFunction(const Name& name) {
  try {
    functions->find(resolve({name.text}).name);
    return true;
  } catch (Error& error) {
    if (error.fault() == Fault::Cancelled) throw;
    error.locate(name.span);
    record(error, isUnknownToPig(error));
    return false;
  }
}

ExprPtr Environment::call(const std::string& function, std::vector<ExprPtr> values, std::vector<Argument> arguments,
                          const Span& span) {
  auto [name, constructorArguments] = resolve({function});
  try {
    return bindCall(functions->find(name), {std::move(constructorArguments), std::move(arguments), context.settings},
                    std::move(values), span);
  } catch (Error& error) {
    error.locate(span);
    throw;
  }
}

ExprPtr Environment::callBuiltIn(std::string_view function, std::vector<ExprPtr> values, const Span& span) {
  try {
    const auto* found = findFunction(function, context.settings);
    if (found == nullptr) throw Error(Fault::Internal, fmt::format("the function {} is missing", function));
    return bindCall(*found, {.settings = context.settings}, std::move(values), span);
  } catch (Error& error) {
    error.locate(span);
    throw;
  }
}

ExprPtr convert(ExprPtr value, const Type& type, const Span& span) {
  return isNullLiteral(*value) ? literal({}, type) : castTo(std::move(value), type, span);
}

bool isNullLiteral(const Expr& value) {
  const auto* constant = value.as<op::Literal>();
  return constant != nullptr && constant->value.value().isNull() && value.type.kind() == Kind::Any;
}

}  // namespace drover::pig
