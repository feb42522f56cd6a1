#include "engine/pig/text/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "diagnostics/suggest.h"
#include "engine/pig/text/scanning.h"

namespace drover::pig {
namespace {

constexpr size_t kLongestExpansion = size_t{64} << 20;

bool isParameterName(std::string_view name) {
  const size_t first = name.find_first_not_of('_');
  return first != std::string_view::npos && isLetter(name[first]);
}

std::string withoutOneLevelOfBackslashes(std::string_view text) {
  std::string out;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\' && at + 1 < text.size()) ++at;
    if (text[at] == '\\' && text.substr(at + 1).starts_with('$')) continue;
    out += text[at];
  }
  return out;
}

std::string escapedForString(std::string_view value) {
  std::string out;
  for (const char c : value) {
    if (c == '\\' || c == '\'' || c == '\n' || c == '\r') out += '\\';
    out += c == '\n' ? 'n' : c == '\r' ? 'r' : c;
  }
  return out;
}

// Where the body of the macro whose DEFINE ends at `at` starts; 0 if this is no macro.
size_t macroBodyStart(std::string_view text, size_t at) {
  at = skipBlanks(text, skipWord(text, skipBlanks(text, at)));
  if (!text.substr(at).starts_with('(')) return 0;
  while (at < text.size() && (isWordCharacter(text[at]) || std::string_view("(),").contains(text[at]))) {
    at = skipBlanks(text, at + 1);
  }
  return skipBraces(text, at) > at ? at : 0;
}

}  // namespace

// One pass over one stretch of text.
class Expander {
 public:
  Expander(Parameters& parameters, const Span& span, std::vector<Parameters::Undefined>& undefined)
      : parameters_(parameters),
        undefined_(undefined),
        text_(std::string_view(span.source->text).substr(0, span.offset + span.length)),
        at_(span.offset),
        out_{.origin = span} {}

  Expansion script() && {
    if (text_.substr(at_).starts_with("\xEF\xBB\xBF")) at_ += 3;
    bool lineStarts = true;
    std::string command;  // that this line holds
    while (at_ < text_.size()) {
      const char c = text_[at_];
      // In a command such as `rmf logs/*`, what looks like a comment is part of a path.
      const size_t commentEnd = !command.empty() && !isSpace(text_[at_ - 1]) ? at_ : skipComment(text_, at_);
      const bool isOption = command == "sh" && c == '-' && commentEnd > at_ + 2 && !isSpace(text_[at_ + 2]);
      if (commentEnd > at_ && !isOption) {
        const size_t start = std::exchange(at_, commentEnd);
        replace(start, " ");
      } else if (const size_t end = skipQuoted(text_, at_); end > at_) {
        substituteUpTo(end, c == '\'');
      } else if (isWordCharacter(c)) {
        const auto word = lowerCase(text_.substr(at_, skipWord(text_, at_) - at_));
        if (lineStarts && isCommandWord(word) && word != "dump" && word != "describe") command = word;
        const size_t body = word == "define" ? macroBodyStart(text_, at_ + word.size()) : 0;
        copyUpTo(body > 0 ? skipBraces(text_, body) : at_ + word.size());
      } else if (c != '%' || !directive()) {
        step(false);
      }
      lineStarts = c == '\n' || c == ';' || (lineStarts && isSpace(c));
      if (lineStarts) command.clear();
    }
    return std::move(out_);
  }

  // A parameter's value, as written after its name. Unquoted, it runs to `end`.
  Parameters::Entry value(size_t start, size_t end) {
    const bool quoted = start < end && skipQuoted(text_, start) == end;
    Expander inner(parameters_, spanOf(start + quoted, end - quoted), undefined_);
    const bool isCommand = quoted && text_[start] == '`';
    inner.defersValues_ = !isCommand;
    inner.substituteUpTo(end - quoted, false);
    if (!isCommand) return {std::move(inner.out_.text)};
    out_.commands += inner.out_.text + '\n';
    try {
      return {parameters_.shell_(inner.out_.text)};
    } catch (Error& error) {
      error.locate(spanOf(start, end));
      throw;
    }
  }

 private:
  Span spanOf(size_t start, size_t end) const {
    return {out_.origin.source, static_cast<uint32_t>(start), static_cast<uint32_t>(end - start),
            out_.origin.calledFrom};
  }

  void copyUpTo(size_t end) {
    if (out_.pieces.empty() || out_.pieces.back().length > 0) out_.pieces.push_back({out_.text.size(), at_, 0});
    out_.text += text_.substr(at_, end - at_);
    at_ = end;
  }

  // Puts `text` in the place of what was passed since `start`.
  void replace(size_t start, std::string_view text) {
    out_.pieces.push_back({out_.text.size(), start, at_ - start});
    out_.text += text;
    if (out_.text.size() > kLongestExpansion) {
      throw Error(Fault::Definition, "the script is longer than 64 MB after substitution", spanOf(start, at_));
    }
  }

  void substituteUpTo(size_t end, bool inString) {
    const auto whole = std::exchange(text_, text_.substr(0, end));
    while (at_ < end) step(inString);
    text_ = whole;
  }

  void step(bool inString) {
    if (text_[at_] == '$' && reference(inString)) return;
    const size_t end = std::min(text_.find_first_not_of('\\', at_), text_.size());
    if (end == at_) return copyUpTo(at_ + 1);
    if (!text_.substr(end).starts_with('$')) return copyUpTo(end);
    // The last backslash protects the dollar, and goes, unless that would leave half an escape in a string.
    if (!inString || (end - at_) % 2 == 1) {
      copyUpTo(end - 1);
      replace(at_++, "");
    }
    copyUpTo(end + 1);
  }

  bool reference(bool inString) {
    size_t end = skipWord(text_, at_ + 1);
    auto name = text_.substr(at_ + 1, end - at_ - 1);
    bool mustExist = isParameterName(name);
    if (text_.substr(at_).starts_with("${")) {
      end = text_.find_first_of("${}\n", at_ + 2);
      if (end == std::string_view::npos || text_[end] != '}') return false;
      ++end;
      name = text_.substr(at_ + 2, end - at_ - 3);
      // Others, such as ${x:-1}, may be meant for a shell.
      mustExist =
          isParameterName(name) && std::ranges::all_of(name, [](char c) { return isWordCharacter(c) || c == '.'; });
    }
    const auto* entry = parameters_.find(name);
    if (entry == nullptr && !mustExist) return false;
    const size_t start = std::exchange(at_, end);
    if (entry == nullptr) {
      auto hint = didYouMean(name, parameters_.names());
      if (hint.empty())
        hint = fmt::format("give it a value with -p {}=.. or %default, or write \\$ for a dollar", name);
      undefined_.push_back(
          {std::string(name), {fmt::format("undefined parameter '{}'", name), spanOf(start, end), hint}});
      replace(start, kStandIn);
    } else if (!entry->isValue) {
      replace(start, withoutOneLevelOfBackslashes(entry->text));
    } else if (defersValues_) {
      replace(start, escapedForString(escapedForString(entry->text)));
    } else {
      replace(start, inString ? escapedForString(entry->text) : entry->text);
      out_.pieces.back().isValue = true;
    }
    return true;
  }

  bool directive() {
    const size_t start = at_, wordEnd = skipWord(text_, at_ + 1);
    const auto word = lowerCase(text_.substr(start, wordEnd - start));
    if (word != "%declare" && word != "%default") return false;
    const size_t nameStart = skipBlanks(text_, wordEnd), nameEnd = skipWord(text_, nameStart);
    const std::string name(text_.substr(nameStart, nameEnd - nameStart));
    const size_t valueStart = std::min(text_.find_first_not_of(" \t\r\n", nameEnd), text_.size());
    if (!isParameterName(name) || valueStart == text_.size()) {
      throw Error(Fault::Definition, word + " needs a name and a value", spanOf(start, wordEnd));
    }
    at_ = skipQuoted(text_, valueStart);
    if (at_ == valueStart) at_ = std::min(text_.find_first_of(" \t\r\n", valueStart), text_.size());
    if (word == "%declare" || parameters_.find(name) == nullptr) parameters_.entries_[name] = value(valueStart, at_);
    replace(start, "");
    return true;
  }

  Parameters& parameters_;
  std::vector<Parameters::Undefined>& undefined_;
  std::string_view text_;
  size_t at_;
  Expansion out_;
  bool defersValues_ = false;  // the text is another parameter's, which will lose one level of escapes
};

Span Expansion::spanOf(size_t start, size_t end) const {
  if (pieces.empty()) return origin;
  const auto pieceAt = [&](size_t at) { return *(std::ranges::upper_bound(pieces, at, {}, &Piece::start) - 1); };
  const Piece first = pieceAt(start), last = pieceAt(std::max(end, start + 1) - 1);
  const size_t from = first.offset + (first.length > 0 ? 0 : start - first.start);
  const size_t to = last.offset + (last.length > 0 ? last.length : end - last.start);
  return {origin.source, static_cast<uint32_t>(from), static_cast<uint32_t>(to - from), origin.calledFrom};
}

std::string Expansion::asArgument(size_t start, size_t end) const {
  std::string argument;
  auto piece = std::ranges::upper_bound(pieces, start, {}, &Piece::start) - 1;
  for (; start < end; ++piece) {
    const size_t next = piece + 1 == pieces.end() ? end : std::min(end, piece[1].start);
    const auto part = text.substr(start, next - start);
    argument += piece->isValue ? escapedForString(part) : part;
    start = next;
  }
  return argument;
}

Parameters Parameters::inner(const Shell& shell) const {
  Parameters inner(shell ? shell : shell_);
  inner.outer_ = this;
  return inner;
}

void Parameters::setText(const std::string& name, std::string text) { entries_[name] = {std::move(text)}; }

void Parameters::setValue(const std::string& name, std::string value) { entries_[name] = {std::move(value), true}; }

void Parameters::assign(std::string_view assignment) { assign(wholeOf(makeSource("-param", std::string(assignment)))); }

void Parameters::assignFrom(const std::shared_ptr<const SourceText>& parameterFile) {
  const std::string_view text = parameterFile->text;
  size_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  while ((at = text.find_first_not_of(" \t\r\n", at)) != std::string_view::npos) {
    size_t end = std::min(text.find_first_of("\r\n", at), text.size());
    if (text[at] != '#') {
      const size_t value = std::min(text.find_first_not_of(" \t", std::min(text.find('=', at), end) + 1), end);
      end = std::min(text.find_first_of("\r\n", skipQuoted(text, value)), text.size());
      assign(Span{parameterFile, static_cast<uint32_t>(at), static_cast<uint32_t>(end - at)});
    }
    at = end;
  }
}

void Parameters::assign(const Span& line) {
  const auto text = std::string_view(line.source->text).substr(0, line.offset + line.length);
  const auto skipSpaces = [&](size_t at) { return std::min(text.find_first_not_of(" \t", at), text.size()); };
  const size_t nameStart = skipSpaces(line.offset), equals = text.find('=', nameStart);
  if (equals == std::string_view::npos || equals == nameStart) {
    throw Error(Fault::Definition, "expected a parameter as name=value", line);
  }
  const std::string name(text.substr(nameStart, text.find_first_of(" \t=", nameStart) - nameStart));
  const size_t start = skipSpaces(equals + 1);
  size_t end = skipQuoted(text, start);
  if (const size_t rest = skipSpaces(end); end == start || (rest < text.size() && text[rest] != '#')) {
    end = std::max(start, text.find_last_not_of(" \t") + 1);
  }
  std::vector<Undefined> undefined;
  auto entry = Expander(*this, line, undefined).value(start, end);
  if (!undefined.empty()) throw Error(Fault::Definition, {undefined.front().diagnostic});
  entries_[name] = std::move(entry);
}

Expansion Parameters::expand(const Span& script, std::vector<Undefined>& undefined) {
  return Expander(*this, script, undefined).script();
}

const Parameters::Entry* Parameters::find(std::string_view name) const {
  for (const auto* scope = this; scope != nullptr; scope = scope->outer_) {
    if (const auto found = scope->entries_.find(name); found != scope->entries_.end()) return &found->second;
  }
  return nullptr;
}

std::vector<std::string> Parameters::names() const {
  std::vector<std::string> names;
  for (const auto* scope = this; scope != nullptr; scope = scope->outer_) {
    for (const auto& entry : scope->entries_) names.push_back(entry.first);
  }
  return names;
}

Span wholeOf(std::shared_ptr<const SourceText> source) {
  const auto length = static_cast<uint32_t>(source->text.size());
  return {std::move(source), 0, length};
}

}  // namespace drover::pig
