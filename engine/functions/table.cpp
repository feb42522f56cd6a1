#include "engine/functions/table.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/values/cast.h"
#include "engine/values/number_text.h"

namespace drover {
namespace {

template <class Number>
Number numericOption(const Call& call, size_t i, std::optional<Number> otherwise,
                     std::optional<Number> (*parse)(std::string_view), std::string_view wanted) {
  const auto value = i < call.options().size() ? parse(call.options()[i]) : otherwise;
  if (!value) failCall(fmt::format("argument {} of its DEFINE must be {}", i + 1, wanted));
  return *value;
}

}  // namespace

std::vector<Field> Call::fields() const {
  std::vector<Field> fields;
  for (size_t i = 0; i < size(); ++i) fields.push_back({name(i), type(i)});
  return fields;
}

bool Call::spreads() const { return std::ranges::any_of(site.arguments, &Argument::spread); }

std::optional<std::string_view> Call::constant(size_t i) const {
  if (i >= size() || !site.arguments[i].constant) return {};
  const Value value = site.arguments[i].constant->value();
  return value.kind() == Kind::CharArray ? std::optional(value.bytes()) : std::nullopt;
}

std::string Call::option(size_t i, std::string_view otherwise) const {
  return i < options().size() ? options()[i] : std::string(otherwise);
}

bool Call::flag(size_t i, bool otherwise) const {
  return i < options().size() ? equalsIgnoringCase(options()[i], "true") : otherwise;
}

double Call::number(size_t i, std::optional<double> otherwise) const {
  return numericOption(*this, i, otherwise, bytesToDouble, "a number");
}

int64_t Call::whole(size_t i, std::optional<int64_t> otherwise) const {
  return numericOption(*this, i, otherwise, parseInteger, "a whole number");
}

void failCall(std::string message, std::string hint) {
  throw Error(Fault::Data, std::move(message), {}, std::move(hint));
}

void failAssertion(std::string_view message) {
  failCall(fmt::format("assertion violated{}{}", message.empty() ? "" : ": ", message));
}

void FunctionTable::add(std::string_view name, std::string_view signature, std::string_view summary,
                        RowFunction function) {
  entries_.push_back({package_, std::string(name), std::string(summary)});
  overload(signature, std::move(function));
}

void FunctionTable::add(std::string_view name, std::string_view signature, std::string_view summary, Setup function) {
  entries_.push_back({package_, std::string(name), std::string(summary)});
  overload(signature, std::move(function));
}

void FunctionTable::overload(std::string_view signature, RowFunction function) {
  entries_.back().overloads.push_back({std::string(signature), std::move(function), {}});
}

void FunctionTable::overload(std::string_view signature, Setup function) {
  entries_.back().overloads.push_back({std::string(signature), {}, std::move(function)});
}

void FunctionTable::alias(std::string_view name, std::string_view original) {
  const auto found = std::find_if(entries_.rbegin(), entries_.rend(), [&](const Entry& entry) {
    return entry.name == original && (entry.package == package_ || entry.package == kBuiltInPackage);
  });
  if (found == entries_.rend()) throw Error(Fault::Internal, fmt::format("no function {} to alias", original));
  found->aliases.push_back(fmt::format("{}.{}", package_, name));
}

void FunctionTable::refuse(std::string_view name, std::string_view reason) {
  entries_.push_back({package_, std::string(name), std::string(reason)});
}

}  // namespace drover
