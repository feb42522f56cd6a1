#include "views/view.h"

namespace drover {

std::string_view nameOf(Transformation::Kind kind) {
  constexpr std::string_view kNames[] = {"pig", "sql", "shell", "copy"};
  return kNames[static_cast<size_t>(kind)];
}

std::optional<size_t> View::shortestPeriod() const {
  std::optional<size_t> shortest;
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (isPeriod(parameters[i].type) && (!shortest || parameters[i].type < parameters[*shortest].type)) shortest = i;
  }
  return shortest;
}

}  // namespace drover
