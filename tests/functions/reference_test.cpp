// docs/functions.md ends with the table of functions. With DROVER_UPDATE_DOCS set, this test rewrites that part.
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "engine/functions/table.h"

namespace drover {
namespace {

std::string reference() {
  std::map<std::string, std::map<std::string, std::string>> packages;  // the rows of each, by name
  std::map<std::string, std::vector<std::string>> borrowed;            // its names for other packages' functions
  for (const auto& entry : functionTable().entries()) {
    std::vector<std::string> names = {entry.name}, signatures;
    for (const auto& alias : entry.aliases) {
      const std::string package = alias.substr(0, alias.rfind('.')), name = alias.substr(package.size() + 1);
      if (package == entry.package) {
        names.push_back(name);
      } else {
        packages[package];
        borrowed[package].push_back(name == entry.name ? fmt::format("`{}`", name)
                                                       : fmt::format("`{}` (`{}`)", name, entry.name));
      }
    }
    for (const auto& overload : entry.overloads) signatures.push_back(fmt::format("`{}`", overload.signature));
    packages[entry.package][entry.name] =
        fmt::format("| `{}` | {} | {}{} |\n", fmt::join(names, "`, `"), fmt::join(signatures, "<br>"),
                    signatures.empty() ? "Refused: " : "", entry.summary);
  }
  std::string text;
  for (const std::string_view library : {"org.", "datafu."}) {
    for (const auto& [package, rows] : packages) {
      if (!package.starts_with(library)) continue;
      text += fmt::format("\n### {}\n", package);
      if (borrowed.contains(package))
        text += fmt::format("\nThe same as Pig's own: {}.\n", fmt::join(borrowed[package], ", "));
      if (!rows.empty()) text += "\n| Function | Signature | Result |\n| --- | --- | --- |\n";
      for (const auto& [name, row] : rows) text += row;
    }
  }
  return text;
}

TEST(Reference, IsCurrent) {
  const Path page = "docs/functions.md";
  constexpr std::string_view kMarker = "<!-- Generated from here on: DROVER_UPDATE_DOCS=1 ./dev test functions -->\n";
  const std::string written = readFile(page);
  ASSERT_TRUE(written.contains(kMarker));
  const std::string current = written.substr(0, written.find(kMarker) + kMarker.size()) + reference();
  if (std::getenv("DROVER_UPDATE_DOCS") != nullptr) writeFile(page, current);
  EXPECT_TRUE(readFile(page) == current) << "run: DROVER_UPDATE_DOCS=1 ./dev test functions";
}

TEST(Reference, NamesAreDistinct) {
  std::set<std::string> names;
  for (const Function& function : builtInFunctions()) EXPECT_TRUE(names.insert(function.name).second) << function.name;
}

}  // namespace
}  // namespace drover
