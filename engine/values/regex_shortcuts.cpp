#include "engine/values/regex_shortcuts.h"

namespace drover {
namespace {

bool hasRepeat(std::string_view pattern) { return pattern.ends_with('+') && pattern != "\\+"; }

}  // namespace

std::optional<LiteralPattern> LiteralPattern::of(std::string_view pattern) {
  LiteralPattern literal;
  literal.anyBefore_ = pattern.starts_with(".*");
  for (size_t i = literal.anyBefore_ ? 2 : 0; i < pattern.size() && !literal.anyAfter_; ++i) {
    if (pattern.substr(i) == ".*") {
      literal.anyAfter_ = true;
    } else if (pattern[i] == '\\' && i + 1 < pattern.size() &&
               (!isWordCharacter(pattern[i + 1]) || pattern[i + 1] == 't')) {
      literal.text_ += pattern[++i] == 't' ? '\t' : pattern[i];
    } else if (std::string_view("\\.[]{}()*+?^$|").contains(pattern[i])) {
      return {};
    } else {
      literal.text_ += pattern[i];
    }
  }
  return literal.text_.empty() ? std::nullopt : std::optional(std::move(literal));
}

bool LiteralPattern::mayMatch(std::string_view text) const {
  if (anyBefore_) return anyAfter_ ? findBytes(text, text_) != text.npos : text.ends_with(text_);
  return anyAfter_ ? text.starts_with(text_) : text == text_;
}

MatchBounds LiteralPattern::find(std::string_view text, size_t from) const {
  const size_t start = findBytes(text, text_, from);
  return {start, start + text_.size()};
}

bool mayHoldLineEnd(std::string_view text) {
  for (size_t block = 0; block < text.size(); block += kMarkBlock) {
    if (markBlock(text, block, [](Lane bytes) { return bytes <= '\r'; }) != 0) return true;
  }
  return false;
}

bool ClassPattern::isOne(std::string_view pattern) {
  pattern.remove_suffix(hasRepeat(pattern));
  if (const auto literal = LiteralPattern::of(pattern)) return literal->isExact() && literal->size() == 1;
  if (pattern.size() == 2) return pattern[0] == '\\' && std::string_view("dDsSwW").contains(pattern[1]);
  if (pattern.starts_with("\\p{")) return pattern.find('}') == pattern.size() - 1;
  if (!pattern.starts_with('[')) return false;
  size_t end = 1;
  while (end < pattern.size() && pattern[end] != ']') end += pattern[end] == '\\' ? 2 : 1;
  return end == pattern.size() - 1 && !pattern.contains("\\Q") && !pattern.contains("\\c");
}

ClassPattern::ClassPattern(std::string_view pattern, const std::bitset<128>& members) : repeats_(hasRepeat(pattern)) {
  for (size_t code = 0; code < members.size(); ++code) {
    if (!members[code]) continue;
    if (code == 0 || !members[code - 1]) ranges_.emplace_back().below += static_cast<signed char>(code - 1);
    ranges_.back().last = Lane{} + static_cast<signed char>(code);
  }
}

void ClassPattern::mark(std::string_view text, size_t block) {
  block_ = block;
  marks_ = markBlock(text, block, [this](Lane bytes) {
    Lane found{};
    for (const auto& [below, last] : ranges_) found |= (bytes > below) & (bytes <= last);
    return found;
  });
}

}  // namespace drover
