#include "engine/storage/formats/formats.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/storage/locations.h"
#include "system/ascii.h"

namespace drover {

std::string FormatCall::argument(size_t index, std::string_view otherwise) const {
  return index < arguments.size() ? arguments[index] : std::string(otherwise);
}

std::string_view FormatCall::choice(size_t index, std::initializer_list<std::string_view> choices) const {
  const std::string given = argument(index, *choices.begin());
  for (const std::string_view known : choices) {
    if (equalsIgnoringCase(given, known)) return known;
  }
  throw mistake(fmt::format("does not know the option '{}'", given),
                fmt::format("argument {} is one of {}", index + 1, fmt::join(choices.begin(), choices.end(), ", ")));
}

Error FormatCall::mistake(std::string_view message, std::string hint) const {
  return {Fault::Definition, fmt::format("{} {}", name, message), {}, std::move(hint)};
}

void FormatCall::requireSchema(const Type& row) const {
  if (row.isOpen()) throw mistake("needs a relation with a schema", "name the fields with AS");
}

std::vector<Path> FormatCall::filesIfAny() const {
  for (const auto& one : splitLocations(location)) {
    auto files = visibleFiles(resolveLocation(one, context.settings));
    if (files && !files->empty()) return std::move(*files);
  }
  return {};
}

}  // namespace drover
