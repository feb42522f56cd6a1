// A view's `tests`. Their rows stay YAML here: only a run knows the fields that they must fit.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "views/view.h"

namespace drover {

struct ViewTest {
  std::string name;
  Span span;
  std::vector<std::optional<std::string>> values;  // for each parameter, if the test chooses it
  std::vector<Yaml> given;                         // by dependency or view: rows, or the text of a file
  std::vector<Yaml> files;                         // by path
  std::vector<std::pair<size_t, Yaml>> expected;   // rows of the view (0), and of its further outputs
  bool ordered = false;
  std::optional<std::string> fails;  // part of the error that is expected in place of rows
};

std::vector<ViewTest> readViewTests(const View& view);  // throws for a mistake

// The canonical spelling of a parameter's value. Throws for another.
std::string readParameterValue(const Yaml& yaml, const Parameter& parameter);

}  // namespace drover
