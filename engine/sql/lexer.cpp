// From text to tokens, by DuckDB's rules with Hive's backticks, or by Spark's. `${..}` is filled in on the way.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "engine/sql/tokens.h"

namespace drover::sql {
namespace {

bool continuesWord(char c) { return isWordCharacter(c) || (c & 0x80) != 0; }

class Lexer {
 public:
  Lexer(const SqlScript& script, Dialect dialect)
      : script_(script), isSpark_(dialect == Dialect::Spark), text_(script.source->text), origins_(text_.size() + 1) {
    std::ranges::iota(origins_, 0);
  }

  Tokens run() {
    Tokens tokens;
    for (bool afterSpace = true;;) {
      spliceText();
      if (at_ == text_.size()) return tokens;
      if (skipSpaceOrComment()) {
        afterSpace = true;
        continue;
      }
      start_ = at_;
      token_ = {.afterSpace = std::exchange(afterSpace, false)};
      readToken();
      token_.span = spanFrom(start_);
      tokens.push_back(std::move(token_));
    }
  }

 private:
  struct Reference {
    SqlSubstitution substitution;
    size_t end;
  };

  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  bool sees(std::string_view text) const { return std::string_view(text_).substr(at_).starts_with(text); }
  Span spanFrom(size_t start, size_t end) const {
    return {script_.source, origins_[start], origins_[end] - origins_[start]};
  }
  Span spanFrom(size_t start) const { return spanFrom(start, at_); }

  std::optional<Reference> reference() const {
    if (peek() != '$' || peek(1) != '{' || at_ < splicedUpTo_ || !script_.substitute) return std::nullopt;
    const size_t close = text_.find_first_of("}\n", at_);
    if (close == std::string::npos || text_[close] != '}') return std::nullopt;
    try {
      return Reference{script_.substitute(std::string_view(text_).substr(at_ + 2, close - at_ - 2)), close + 1};
    } catch (Error& error) {
      error.locate(spanFrom(at_, close + 1));
      throw;
    }
  }

  // Replaces the references here that splice as text. Gives the one that follows them if it is a value.
  std::optional<Reference> spliceText() {
    while (auto found = reference()) {
      if (found->substitution.kind != SqlSubstitution::Kind::Text) return found;
      const std::string& text = found->substitution.text;
      const uint32_t origin = origins_[at_];
      text_.replace(at_, found->end - at_, text);
      origins_.insert(origins_.erase(origins_.begin() + at_, origins_.begin() + found->end), text.size(), origin);
      splicedUpTo_ = at_ + text.size();
    }
    return std::nullopt;
  }

  bool seesHint() const { return isSpark_ && sees("/*+") && text_.find("*/", at_) != std::string::npos; }

  // The bytes of a space beyond ASCII, as in text pasted from a web page. DuckDB parts words at the same ones.
  size_t wideSpace() const {
    if ((peek() & 0x80) == 0) return 0;
    if (sees("\u00A0")) return 2;
    const std::string_view next = std::string_view(text_).substr(at_, 3);
    const bool isWide = (next >= "\u2000" && next <= "\u200F") || next == "\u202F" || next == "\u205F" ||
                        next == "\u2060" || next == "\u3000" || next == "\uFEFF";
    return isWide ? 3 : 0;
  }

  bool skipSpaceOrComment() {
    const size_t start = at_;
    if (isSpace(peek())) {
      ++at_;
    } else if (const size_t bytes = wideSpace()) {
      at_ += bytes;
    } else if (sees("--")) {
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
    } else if (sees("/*") && !seesHint()) {
      int depth = 0;
      do {
        if (at_ == text_.size())
          throw Error(Fault::Definition, "this comment is never closed", spanFrom(start, start + 2));
        const int step = sees("/*") - sees("*/");
        depth += step;
        at_ += step == 0 ? 1 : 2;
      } while (depth > 0);
    }
    return at_ > start;
  }

  void readToken() {
    const char c = peek();
    if (const auto value = reference(); value && !continuesWord(text_[value->end])) return readValue(*value);
    if (seesHint()) {
      token_.text = text_.substr(at_, text_.find("*/", at_) + 2 - at_);
      at_ += token_.text.size();
      return;
    }
    if (isSpark_ && c == '`') return readQuoted(Token::Kind::QuotedName, "`", "`");
    if (isSpark_ && (c == '\'' || c == '"')) return readSparkString(false);
    if (isSpark_ && lowerCase(c) == 'r' && (peek(1) == '\'' || peek(1) == '"')) return readSparkString(true);
    if (c == '\'') return readQuoted(Token::Kind::String, "'", "'");
    if (c == '"' || c == '`') return readQuoted(Token::Kind::QuotedName, std::string(1, c), "\"");
    if (!isSpark_ && lowerCase(c) == 'e' && peek(1) == '\'') {
      ++at_;
      return readQuoted(Token::Kind::String, "'", "E'");
    }
    if (const auto tag = dollarTag()) return readQuoted(Token::Kind::String, *tag, "'");
    if (continuesWord(c) || reference()) return readWord();
    if (c == '\0') throw Error(Fault::Definition, "SQL cannot hold a NUL character", spanFrom(at_, at_ + 1));
    token_.text = text_[at_++];
  }

  void readValue(const Reference& value) {
    const auto& [kind, text] = value.substitution;
    at_ = value.end;
    if (kind == SqlSubstitution::Kind::Number) {
      token_.kind = Token::Kind::Number;
      token_.text = text.starts_with('-') ? "(" + text + ")" : text;  // after a minus, it would start a comment
      return;
    }
    token_.kind = Token::Kind::String;
    token_.text = "'";
    appendValue(text, '\'', isSpark_);
    token_.text += '\'';
  }

  // Also a number, whose point and exponent's sign are further tokens: they are joined again without a space.
  void readWord() {
    while (true) {
      if (const auto value = spliceText()) {
        const std::string& text = value->substitution.text;
        if (text.empty() || !std::ranges::all_of(text, isWordCharacter)) {
          throw Error(Fault::Definition, fmt::format("the value '{}' cannot be part of a name", text),
                      spanFrom(at_, value->end), "put the whole name in double quotes");
        }
        token_.text += text;
        at_ = value->end;
      } else if (continuesWord(peek()) && wideSpace() == 0) {
        token_.text += text_[at_++];
      } else {
        break;
      }
    }
    token_.kind = isDigit(token_.text.front()) ? Token::Kind::Number : Token::Kind::Word;
  }

  std::optional<std::string> dollarTag() const {
    if (peek() != '$' || isDigit(peek(1))) return std::nullopt;
    size_t size = 1;
    while (isWordCharacter(peek(size))) ++size;
    return peek(size) == '$' ? std::optional(text_.substr(at_, size + 1)) : std::nullopt;
  }

  // `mark` opens and closes it in the user's text, and `opening` in the token's.
  void readQuoted(Token::Kind kind, const std::string& mark, std::string_view opening) {
    const char quote = opening.back();
    const bool hasEscapes = opening.size() > 1;
    token_.kind = kind;
    token_.text = opening;
    at_ += mark.size();
    while (true) {
      if (const auto value = spliceText()) {
        appendValue(value->substitution.text, quote, hasEscapes);
        at_ = value->end;
        continue;
      }
      if (at_ == text_.size())
        throw Error(Fault::Definition, "this quote is never closed", spanFrom(start_, start_ + 1));
      if (hasEscapes && peek() == '\\' && peek(1) != '\0') {
        token_.text += text_.substr(at_, 2);
        at_ += 2;
        continue;
      }
      if (sees(mark)) {
        at_ += mark.size();
        if (mark.size() > 1 || !sees(mark)) break;
      }
      token_.text.append(peek() == quote ? 2 : 1, peek());
      ++at_;
    }
    token_.text += quote;
  }

  // A raw string becomes an ordinary one, in which a value can be escaped.
  void readSparkString(bool isRaw) {
    at_ += isRaw ? 1 : 0;
    const char quote = text_[at_++];
    token_.kind = Token::Kind::String;
    token_.text = quote;
    while (true) {
      if (const auto value = spliceText()) {
        appendValue(value->substitution.text, quote, true);
        at_ = value->end;
        continue;
      }
      if (at_ == text_.size())
        throw Error(Fault::Definition, "this quote is never closed", spanFrom(start_, start_ + 1));
      const char c = text_[at_++];
      token_.text += c;
      if (c == quote) return;
      if (c == '\\' && at_ < text_.size()) token_.text += isRaw ? c : text_[at_++];
    }
  }

  void appendValue(std::string_view value, char quote, bool hasEscapes) {
    for (const char c : value) {
      const bool isSpecial = c == quote || (hasEscapes && c == '\\');
      if (isSpecial) token_.text += isSpark_ && token_.kind == Token::Kind::String ? '\\' : c;
      token_.text += c;
      token_.holdsFreeText |= !isWordCharacter(c) && c != '-';
    }
  }

  const SqlScript& script_;
  bool isSpark_;
  std::string text_;
  std::vector<uint32_t> origins_;  // for each character of `text_`, its offset in the source
  size_t splicedUpTo_ = 0;         // spliced text is not searched for references
  size_t at_ = 0;
  size_t start_ = 0;
  Token token_;
};

}  // namespace

Tokens tokenize(const SqlScript& script, Dialect dialect) { return Lexer(script, dialect).run(); }

}  // namespace drover::sql
