#include "engine/embedded/profile.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/plan/walk.h"

namespace drover {

Profile::Profile(const std::vector<NodePtr>& roots, const Settings& settings) {
  const auto setting = settings.properties.find("drover.profile");
  if (setting == settings.properties.end() || setting->second != "true") return;
  order_ = inputsFirst(roots);
  for (const auto& node : order_) tallies_[node.get()];
  tallies_[nullptr];
}

Profile::Tally* Profile::of(const Node* node) { return tallies_.empty() ? nullptr : &tallies_.at(node); }

void Profile::report(Context& context) {
  if (tallies_.empty()) return;
  struct Line {
    std::string alias;
    std::string line;
    uint64_t rows = 0;  // of the statement's last step
    int64_t nanoseconds = 0;
  };
  std::vector<Line> lines;
  for (const auto& node : order_) {
    const Line own{node->alias.empty() ? "(inline)" : node->alias, node->span ? std::to_string(node->span.line()) : ""};
    auto line = std::ranges::find_if(
        lines, [&](const Line& other) { return other.alias == own.alias && other.line == own.line; });
    if (line == lines.end()) line = lines.insert(line, own);
    line->rows = of(node.get())->rows;
    line->nanoseconds += of(node.get())->nanoseconds;
  }
  lines.push_back({"(output)", "", of(nullptr)->rows, of(nullptr)->nanoseconds});
  context.log(fmt::format("{:<24} {:>5} {:>14} {:>15}", "alias", "line", "rows", "thread seconds"));
  for (const auto& [alias, line, rows, nanoseconds] : lines) {
    context.log(fmt::format("{:<24} {:>5} {:>14} {:>15.3f}", alias, line, rows, nanoseconds / 1e9));
  }
}

}  // namespace drover
