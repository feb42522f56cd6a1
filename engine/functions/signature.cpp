#include "engine/functions/signature.h"

#include "engine/values/schema_text.h"
#include "system/ascii.h"

namespace drover {
namespace {

struct Parameter {
  std::string_view type;
  bool optional, repeats, takesNull;
};

bool takeSuffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

std::vector<Parameter> parseParameters(std::string_view list) {
  std::vector<Parameter> parameters;
  while (!list.empty()) {
    std::string_view text = list.substr(0, list.find(','));
    list.remove_prefix(std::min(text.size() + 1, list.size()));
    const bool optional = takeSuffix(text, "]"), repeats = takeSuffix(text, ".."), takesNull = takeSuffix(text, "?");
    parameters.push_back({trimmed(text.substr(text.find(':') + 1)), optional, repeats, takesNull});
  }
  return parameters;
}

std::optional<Type> typeNamed(std::string_view name) {
  if (name == "tuple") return Kind::Tuple;
  if (name == "bag") return Kind::Bag;
  if (name == "map") return Kind::Map;
  if (name == "any") return Kind::Any;
  return {};
}

Field parseField(std::string_view text) {
  if (const auto type = typeNamed(text)) return {{}, *type};
  return parseSchema(text).fields().front();
}

// Numbers widen, the less the better. A bytearray becomes anything, so the first signature that takes it wins.
std::optional<int> castCost(Kind from, Kind to) {
  constexpr int kFromBytes = 10;
  if (from == to || (isByteArray(from) && isByteArray(to))) return 0;
  if (isByteArray(from)) return kFromBytes;
  if (isNumber(from) && isNumber(to) && from < to) return static_cast<int>(to) - static_cast<int>(from);
  return {};
}

bool fitArgument(const Type& given, std::string_view wanted, Fit& fit) {
  if (wanted == "any") {
    constexpr int kUnchecked = 100;  // so that a signature which names the types comes first
    fit.cost += kUnchecked;
    fit.parameters.push_back(given);
    return true;
  }
  const Type type = parseField(wanted.starts_with('{') ? "bag" : wanted).type;
  auto cost = castCost(given.kind(), type.kind());
  if (!cost) return false;
  fit.cost += *cost;
  Type parameter = *cost == 0 ? given : type;
  if (wanted.starts_with('{')) {
    const Type field = parseField(wanted.substr(1, wanted.size() - 2)).type, tuple = parameter.member();
    cost = tuple.fields().size() > 1 ? std::nullopt : castCost(tuple.fieldType(0).kind(), field.kind());
    if (!cost) return false;
    fit.cost += *cost;
    if (*cost > 0) parameter = Type::bag(Type::tuple({{{}, field}}));
  }
  fit.parameters.push_back(parameter);
  return true;
}

}  // namespace

std::optional<Fit> fitSignature(std::string_view signature, const std::vector<Argument>& arguments) {
  constexpr std::string_view kArrow = ") -> ";
  const size_t arrow = signature.find(kArrow);
  const auto parameters = parseParameters(signature.substr(1, arrow - 1));
  if (arguments.size() < parameters.size() && !parameters[arguments.size()].optional) return {};
  if (arguments.size() > parameters.size() && (parameters.empty() || !parameters.back().repeats)) return {};
  Fit fit;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = parameters[std::min(i, parameters.size() - 1)];
    if (arguments[i].spread && !(parameter.repeats && parameter.type == "any")) return {};
    if (!fitArgument(arguments[i].type, parameter.type, fit)) return {};
    if (!parameter.takesNull) fit.strict.push_back(i);
  }
  fit.result = parseField(signature.substr(arrow + kArrow.size()));
  return fit;
}

}  // namespace drover
