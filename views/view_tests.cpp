#include "views/view_tests.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnostics/suggest.h"
#include "views/partition.h"

namespace drover {
namespace {

template <class Named>
size_t positionOf(const Yaml& entry, const std::vector<Named>& all, std::string_view what) {
  const std::vector<std::string> names(std::from_range, all | std::views::transform(&Named::name));
  const auto found = std::ranges::find(names, entry.key());
  if (found != names.end()) return found - names.begin();
  throw Error(Fault::Definition, fmt::format("the view has no {} '{}'", what, entry.key()), entry.keySpan(),
              didYouMean(entry.key(), names));
}

Yaml checkRows(const Yaml& rows) {
  if (!rows.isList()) rows.fail("expected a list of rows here", "write `- {name: value}` for each, or `[]` for none");
  for (const Yaml& row : rows.items()) {
    if (!row.isMap() && !row.isList()) row.fail("a row is {name: value, ..}, or its values in order: [a, b]");
  }
  return rows;
}

ViewTest readTest(const Yaml& entry, const View& view) {
  entry.allowKeys({"partition", "given", "files", "expect", "outputs", "ordered", "fails"});
  ViewTest test{entry.key(), entry.keySpan()};
  test.values.resize(view.parameters.size());
  for (const Yaml& value : entry["partition"].entries()) {
    const size_t at = positionOf(value, view.parameters, "parameter");
    test.values[at] = readParameterValue(value, view.parameters[at]);
  }
  for (const Yaml& rows : entry["given"].entries()) test.given.push_back(rows.isScalar() ? rows : checkRows(rows));
  for (const Yaml& file : entry["files"].entries()) {
    if (!file.isScalar()) file.fail("expected the file's text here");
    test.files.push_back(file);
  }
  if (entry["expect"]) test.expected.emplace_back(0, checkRows(entry["expect"]));
  for (const Yaml& rows : entry["outputs"].entries()) {
    test.expected.emplace_back(1 + positionOf(rows, view.outputs, "output"), checkRows(rows));
  }
  test.ordered = entry["ordered"] && entry["ordered"].boolean();
  if (entry["fails"]) test.fails = entry["fails"].text();
  if (test.expected.empty() != test.fails.has_value()) {
    throw Error(Fault::Definition, "a test expects either rows or a failure", test.span,
                "give `expect` (`[]` for no rows) or `outputs`, or else `fails`");
  }
  return test;
}

}  // namespace

std::string readParameterValue(const Yaml& yaml, const Parameter& parameter) {
  auto value = canonicalValue(parameter.type, yaml.text());
  if (!value) yaml.fail(fmt::format("'{}' is no {} value", yaml.text(), nameOf(parameter.type)));
  return std::move(*value);
}

std::vector<ViewTest> readViewTests(const View& view) {
  const Yaml yaml = view.yaml()["tests"];
  if (yaml && !view.transformation) {
    throw Error(Fault::Definition, "`tests` needs a transformation", yaml.keySpan(),
                "an output is tested by the view that writes it");
  }
  std::vector<ViewTest> tests;
  for (const Yaml& entry : yaml.entries()) tests.push_back(readTest(entry, view));
  return tests;
}

}  // namespace drover
