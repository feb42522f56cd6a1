#include "engine/pig/text/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "diagnostics/suggest.h"
#include "engine/pig/text/scanning.h"

namespace drover::pig {
namespace {

char charAt(std::string_view text, size_t at) { return at < text.size() ? text[at] : '\0'; }

size_t skipDigits(std::string_view text, size_t at) {
  while (isDigit(charAt(text, at))) ++at;
  return at;
}

// With the prefixes of `a::b::c`, and the dollar of a nested Java class.
size_t skipName(std::string_view text, size_t at) {
  while (true) {
    at = skipWord(text, at);
    const size_t joint = text.substr(at).starts_with("::") ? 2 : charAt(text, at) == '$' ? 1 : 0;
    if (joint == 0 || !isWordCharacter(charAt(text, at + joint)) || isDigit(text[at + joint])) return at;
    at += joint;
  }
}

size_t skipNumber(std::string_view text, size_t at) {
  at = skipDigits(text, at);
  if (charAt(text, at) == '.' && charAt(text, at + 1) != '.') at = skipDigits(text, at + 1);
  if (charAt(text, at) == 'e' || charAt(text, at) == 'E') {
    const size_t digits = at + 1 + (charAt(text, at + 1) == '-' || charAt(text, at + 1) == '+');
    if (isDigit(charAt(text, digits))) at = skipDigits(text, digits);
  }
  const auto suffix = lowerCase(text.substr(at, 2));
  if (suffix == "bi" || suffix == "bd") return at + 2;
  return at + (suffix.starts_with('l') || suffix.starts_with('f'));
}

void appendUtf8(std::string& out, uint32_t point) {
  if (point >= 0xD800 && point < 0xE000) point = '?';
  if (point < 0x80) return out.push_back(static_cast<char>(point));
  const int trailing = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  out += static_cast<char>((0xFF80 >> trailing) | (point >> (6 * trailing)));
  for (int shift = 6 * (trailing - 1); shift >= 0; shift -= 6) out += static_cast<char>(0x80 | ((point >> shift) & 63));
}

std::optional<uint32_t> unicodeEscape(std::string_view text) {
  uint32_t unit = 0;
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  if (std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr != text.data() + 6) return std::nullopt;
  return unit;
}

}  // namespace

Token Lexer::scan() {
  const std::string_view text = script_.text;
  const size_t start = skipBlanks(text, next_);
  const char c = charAt(text, start), second = charAt(text, start + 1);
  auto kind = Token::Kind::Symbol;
  next_ = start + 1;
  if (start == text.size()) {
    kind = Token::Kind::End;
    next_ = start;
  } else if (isLetter(c) || c == '_') {
    kind = Token::Kind::Word;
    next_ = skipName(text, start);
  } else if (isDigit(c) || (c == '.' && isDigit(second))) {
    kind = Token::Kind::Number;
    next_ = skipNumber(text, start);
  } else if (c == '$' && isDigit(second)) {
    kind = Token::Kind::Position;
    next_ = skipDigits(text, start + 1);
  } else if (const size_t end = skipQuoted(text, start); end > start) {
    kind = c == '\'' ? Token::Kind::String : c == '`' ? Token::Kind::Command : Token::Kind::Invalid;
    next_ = end;
  } else if ((second == '=' && std::string_view("=!<>").contains(c)) || (c == '=' && second == '>') ||
             (c == '.' && second == '.')) {
    ++next_;
  } else if (!std::string_view("()[]{},;:.=<>+-*/%?#@\\").contains(c)) {
    kind = Token::Kind::Invalid;
    while ((charAt(text, next_) & 0xC0) == 0x80) ++next_;
  }
  Token token{.kind = kind, .text = text.substr(start, next_ - start), .start = start};
  if (kind == Token::Kind::Word || kind == Token::Kind::Symbol) token.key = lowerCase(token.text);
  return token;
}

const Token& Lexer::peek(size_t ahead) {
  while (ahead_.size() <= ahead) ahead_.push_back(scan());
  return ahead_[ahead];
}

Token Lexer::take() {
  Token token = peek();
  ahead_.pop_front();
  takenEnd_ = token.end();
  if (token.key != ";") transcript_.append(token.text).push_back(' ');
  return token;
}

bool Lexer::accept(std::string_view key) {
  if (!at(key)) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view key) {
  if (accept(key)) return;
  if (!isLetter(key.front())) fail(fmt::format("'{}'", key));
  std::string upper(key);
  for (char& c : upper) c -= 'a' - 'A';
  fail(upper, didYouMean(peek().text, {upper}));
}

std::string Lexer::takeString(std::string_view what) {
  if (peek().kind != Token::Kind::String) fail(fmt::format("{} in single quotes", what));
  const Token token = take();
  return unescape(token.start + 1, token.end() - 1);
}

void Lexer::fail(std::string_view expected, std::string hint) {
  const Token& token = peek();
  if (token.kind == Token::Kind::End) {
    throw Error(Fault::Definition, fmt::format("expected {}, but the script ends", expected), spanFrom(takenEnd_));
  }
  if (token.text == "'" || token.text == "`")
    throw Error(Fault::Definition, "this quote is never closed", spanOf(token));
  if (token.text.starts_with('"') || token.text == "‘" || token.text == "’") {
    hint = "Pig's strings take plain single quotes: 'text'";
  } else if (token.key == "=" && hint.empty()) {
    hint = "to compare, write ==";
  }
  const auto shown = token.text.substr(0, std::min<size_t>(token.text.find('\n'), 40));
  const bool quoted = token.kind == Token::Kind::String;
  throw Error(Fault::Definition, fmt::format("expected {0}, but found {2}{1}{2}", expected, shown, quoted ? "" : "'"),
              spanOf(token), std::move(hint));
}

std::string Lexer::unescape(size_t start, size_t end) const {
  const auto text = std::string_view(script_.text).substr(0, end);
  std::string out;
  for (size_t at = start; at < end; ++at) {
    if (text[at] != '\\') {
      out += text[at];
    } else if (auto point = unicodeEscape(text.substr(at))) {
      at += 5;
      if (const auto low = unicodeEscape(text.substr(at + 1)); low && *point >> 10 == 0x36 && *low >> 10 == 0x37) {
        point = 0x10000 + ((*point & 1023) << 10) + (*low & 1023);
        at += 6;
      }
      appendUtf8(out, *point);
    } else if (const size_t which = std::string_view("ntrbf\\'NTRBF").find(text[++at]); which != std::string::npos) {
      out += "\n\t\r\b\f\\'NTRBF"[which];
    } else {
      throw Error(Fault::Definition, "unknown escape in a string", script_.spanOf(at - 1, at + 1),
                  "for a backslash, as in a regular expression, write two");
    }
  }
  return out;
}

void Lexer::resumeAt(size_t position) {
  ahead_.clear();
  next_ = takenEnd_ = position;
}

statement::Command Lexer::takeCommandLine() {
  const std::string_view text = script_.text;
  statement::Command command;
  size_t at = takenEnd_, end = at;
  while (true) {
    while (at < text.size() && isSpace(text[at]) && text[at] != '\n') ++at;
    if (at == text.size() || text[at] == '\n' || text[at] == ';') break;
    const size_t start = at;
    std::string word;
    while (at < text.size() && !isSpace(text[at]) && text[at] != ';') {
      const size_t close = skipQuoted(text, at);
      if (close == at || text[at] == '`' || (at > start && text.substr(at, close - at).contains('\n'))) {
        word += text[at];
        at += 1;
        continue;
      }
      try {
        word += unescape(at + 1, close - 1);
      } catch (const Error&) {
        word += text.substr(at + 1, close - at - 2);  // the escapes are another program's
      }
      at = close;
    }
    command.line.append(command.words.empty() ? "" : " ").append(text.substr(start, at - start));
    command.words.push_back({std::move(word), script_.spanOf(start, at)});
    end = at;
  }
  transcript_ += command.line;
  resumeAt(end);
  return command;
}

Span Lexer::takeBlock() {
  if (!at("{")) fail("'{'");
  const size_t start = position(), end = skipBraces(script_.text, start);
  if (end == start) throw Error(Fault::Definition, "this brace is never closed", spanOf(peek()));
  resumeAt(end);
  const auto body = std::string_view(script_.text).substr(start + 1, end - start - 2);
  Span span = script_.spanOf(start + 1, end - 1);
  if (std::string_view(span.source->text).substr(span.offset, span.length) == body) return span;
  return wholeOf(makeSource("a parameter's value", std::string(body)));
}

void Lexer::skipStatement(size_t start) {
  const std::string_view text = script_.text;
  size_t at = start;
  while (at < text.size() && text[at] != ';') {
    const size_t block = skipBraces(text, at);
    if (block == at && text[at] == '{') return resumeAt(text.size());
    if (text.substr(at, block - at).contains(';')) return resumeAt(block);
    at = std::max({at + 1, block, skipComment(text, at), skipQuoted(text, at)});
  }
  resumeAt(std::min(at + 1, text.size()));
}

}  // namespace drover::pig
