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

std::optional<std::string> searchFor(std::string_view pattern) {
  const std::string flags = pattern.starts_with("(?i)") ? "(?i)" : "";
  pattern.remove_prefix(flags.size());
  pattern.remove_prefix(pattern.starts_with('^'));
  if (!pattern.starts_with(".*")) return {};
  pattern.remove_prefix(pattern.starts_with(".*?") ? 3 : 2);
  if (pattern.empty() || pattern[0] == '+' || pattern[0] == '{' || pattern.starts_with(".*")) return {};
  int depth = 0;
  bool inClass = false;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const auto rest = pattern.substr(at);
    if (!inClass && (rest == ".*" || rest == ".*$")) return flags + std::string(pattern.substr(0, at));
    // What could change the meaning of the rest, or hide a bracket from this count, is left to the engine.
    if (rest.starts_with("\\Q") || rest.starts_with("\\c") || rest.starts_with("[]") || rest.starts_with("[^]"))
      return {};
    if (rest.starts_with("(?") && !rest.starts_with("(?:")) return {};
    if (inClass ? rest[0] == '[' : rest[0] == '|' && depth == 0) return {};
    if (!inClass) depth += (rest[0] == '(') - (rest[0] == ')');
    inClass = rest[0] == '[' || (inClass && rest[0] != ']');
    at += rest[0] == '\\';
  }
  return flags + std::string(pattern) + "\\z";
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

void ClassPattern::findAll(std::string_view text, std::vector<MatchBounds>& matches) const {
  size_t ended = 0;
  for (size_t block = 0; block < text.size(); block += kMarkBlock) {
    const uint64_t marks = markBlock(text, block, [this](Lane bytes) {
      Lane found{};
      for (const auto& [below, last] : ranges_) found |= (bytes > below) & (bytes <= last);
      return found;
    });
    uint64_t firsts = repeats_ ? marks & ~(marks << 1) : marks, lasts = repeats_ ? marks & ~(marks >> 1) : marks;
    if (repeats_ && block > 0 && ended == block && (marks & 1) != 0) {  // a run goes on from the block before
      matches.back().end = ended = block + std::countr_zero(lasts) + 1;
      firsts &= firsts - 1;
      lasts &= lasts - 1;
    }
    for (; firsts != 0; firsts &= firsts - 1, lasts &= lasts - 1) {
      MatchBounds& match = matches.emplace_back();
      match.start = block + std::countr_zero(firsts);
      match.end = ended = block + std::countr_zero(lasts) + 1;
    }
  }
}

}  // namespace drover
