// Names, values and expressions in Spark's SQL.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/plan/expression.h"

namespace drover::spark {

// Hands out names that differ in more than letter case, and that need no quotes.
class Names {
 public:
  std::string add(std::string_view wanted);

 private:
  std::set<std::string> taken_;
};

// Nothing, unless Spark gives exactly Pig's answer for every input, and never fails. ANSI mode must be off.
std::optional<std::string> spell(const Expr& expr, const std::vector<std::string>& columns);

}  // namespace drover::spark
