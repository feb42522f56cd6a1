#include "engine/pig/text/grammar.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace drover::pig {
namespace {

// Pig reserves more, such as `input` and `datetime`. These are the words that would make a script ambiguous or mislead.
constexpr auto kReserved = std::to_array<std::string_view>(
    {"all",       "and",     "as",      "asc",     "bag",       "boolean",  "by",       "bytearray", "case",
     "chararray", "cogroup", "cross",   "define",  "desc",      "distinct", "double",   "false",     "filter",
     "flatten",   "float",   "foreach", "full",    "generate",  "group",    "if",       "inner",     "int",
     "into",      "is",      "join",    "left",    "limit",     "load",     "long",     "map",       "matches",
     "not",       "null",    "or",      "order",   "otherwise", "outer",    "parallel", "right",     "sample",
     "split",     "store",   "stream",  "through", "true",      "tuple",    "union",    "using"});

std::string masked(const AliasMask& mask, const std::string& alias) {
  return fmt::format("macro_{}_{}_{}", mask.macro, alias, mask.call);
}

}  // namespace

Grammar::Level::Level(Grammar& grammar) : depth_(grammar.depth_) {
  if (depth_ >= kDeepestNesting) {
    throw Error(Fault::Definition, fmt::format("this is nested more than {} levels deep", kDeepestNesting),
                grammar.in_.spanOf(grammar.in_.peek()), "give its inner parts aliases of their own");
  }
  ++depth_;
}

bool Grammar::atName(size_t ahead) {
  const Token& token = in_.peek(ahead);
  return token.kind == Token::Kind::Word && !std::ranges::contains(kReserved, token.key);
}

std::string Grammar::identifier(std::string_view what) {
  if (atName()) return std::string(in_.take().text);
  const Token& token = in_.peek();
  in_.fail(what,
           token.kind == Token::Kind::Word ? fmt::format("'{}' is a keyword, and cannot be a name", token.text) : "");
}

Name Grammar::reference(const Token& word) const {
  Name name{.written = std::string(word.text), .span = in_.spanOf(word)};
  for (size_t start = 0; start < word.text.size();) {
    const size_t end = std::min(word.text.find("::", start), word.text.size());
    std::string part(word.text.substr(start, end - start));
    for (const auto* mask = mask_; mask != nullptr; mask = mask->outer) {
      if (mask->defined.contains(part)) part = masked(*mask, part);
    }
    name.text += (start == 0 ? "" : "::") + part;
    start = end + 2;
  }
  return name;
}

std::string Grammar::define(std::string alias) {
  for (auto* mask = mask_; mask != nullptr; mask = mask->outer) {
    if (mask->arguments.contains(alias)) continue;
    mask->defined.insert(alias);
    alias = masked(*mask, alias);
  }
  return alias;
}

}  // namespace drover::pig
