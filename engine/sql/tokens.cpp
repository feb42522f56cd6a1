#include "engine/sql/tokens.h"

#include <fmt/format.h>

#include <algorithm>

namespace drover::sql {
namespace {

constexpr size_t kDeepestBrackets = 500;

std::string_view takeWord(std::string_view& words) {
  const std::string_view word = words.substr(0, words.find(' '));
  words.remove_prefix(std::min(word.size() + 1, words.size()));
  return word;
}

}  // namespace

bool Token::isAnyOf(std::string_view words) const {
  while (!words.empty()) {
    if (is(takeWord(words))) return true;
  }
  return false;
}

std::string Token::value() const {
  if (kind != Kind::String && kind != Kind::QuotedName) return text;
  const char quote = text.back();
  std::string plain;
  for (size_t i = text.find(quote) + 1; i + 1 < text.size(); i += text[i] == quote ? 2 : 1) plain += text[i];
  return plain;
}

Tokens tokenizeInside(const Token& literal, size_t begin, size_t end) {
  if (literal.holdsFreeText) {
    throw Error(Fault::Definition,
                "this string is read as SQL, so a value in it can hold only letters, digits, _ and -", literal.span,
                "select the value as a column of the input");
  }
  const auto placed = [&](const Span& inner) {
    const uint32_t offset = std::min<size_t>(1 + begin + inner.offset, literal.span.length);
    return Span{literal.span.source, literal.span.offset + offset,
                std::min(inner.length, literal.span.length - offset)};
  };
  try {
    Tokens tokens = tokenize({makeSource("", literal.value().substr(begin, end - begin))});
    requireBalancedBrackets(tokens);
    if (const size_t stop = findOuter(tokens, ";"); stop < tokens.size()) {
      throw Error(Fault::Definition, "a statement cannot end inside this text", tokens[stop].span);
    }
    for (Token& token : tokens) token.span = placed(token.span);
    return tokens;
  } catch (const Error& error) {
    throw Error(error.fault(), error.what(), placed(error.diagnostics().front().span));
  }
}

void requireBalancedBrackets(TokenSpan tokens) {
  std::vector<const Token*> open;
  for (const Token& token : tokens) {
    if (token.opens()) {
      open.push_back(&token);
      if (open.size() > kDeepestBrackets) {
        throw Error(Fault::Definition, fmt::format("brackets nest more than {} deep", kDeepestBrackets), token.span);
      }
    } else if (token.closes()) {
      if (open.empty()) throw Error(Fault::Definition, fmt::format("this '{}' closes nothing", token.text), token.span);
      open.pop_back();
    }
  }
  if (!open.empty()) {
    throw Error(Fault::Definition, fmt::format("this '{}' is never closed", open.back()->text), open.back()->span);
  }
}

size_t skipToken(TokenSpan tokens, size_t at) {
  int depth = 0;
  do {
    depth += tokens[at].opens() - tokens[at].closes();
  } while (++at < tokens.size() && depth > 0);
  return at;
}

TokenSpan insideOf(TokenSpan tokens, size_t open) {
  return tokens.subspan(open + 1, skipToken(tokens, open) - open - 2);
}

size_t findOuter(TokenSpan tokens, std::string_view words, size_t from) {
  const auto isFound = [&](size_t at) {
    return tokens[at].isAnyOf(words) && !(tokens[at].isName() && isAt(tokens, at - 1, "."));
  };
  while (from < tokens.size() && !isFound(from)) from = skipToken(tokens, from);
  return std::min(from, tokens.size());
}

std::vector<TokenSpan> splitOuter(TokenSpan tokens, std::string_view separator) {
  std::vector<TokenSpan> pieces;
  for (size_t start = 0; start < tokens.size();) {
    const size_t end = findOuter(tokens, separator, start);
    if (end > start) pieces.push_back(tokens.subspan(start, end - start));
    start = end + 1;
  }
  return pieces;
}

bool isAt(TokenSpan tokens, size_t at, std::string_view words) {
  return at < tokens.size() && tokens[at].isAnyOf(words);
}

bool containsAnyOf(TokenSpan tokens, std::string_view words) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return token.isAnyOf(words); });
}

Span spanOf(TokenSpan tokens) {
  if (tokens.empty()) return {};
  Span span = tokens.front().span;
  const Span& last = tokens.back().span;
  if (last.source == span.source && last.offset >= span.offset) span.length = last.offset + last.length - span.offset;
  return span;
}

SqlBuilder& SqlBuilder::operator<<(std::string_view sql) {
  for (Token& token : tokenize({makeSource("", std::string(sql))})) {
    token.span = place_;
    tokens.push_back(std::move(token));
  }
  return *this;
}

SqlBuilder& SqlBuilder::operator<<(TokenSpan more) {
  if (!more.empty()) tokens.insert(tokens.end(), more.begin(), more.end())->afterSpace = true;
  return *this;
}

SqlBuilder& SqlBuilder::operator<<(const Token& token) {
  tokens.push_back(token);
  return *this;
}

bool TokenReader::accept(std::string_view phrase) {
  size_t at = at_;
  while (!phrase.empty()) {
    if (!isAt(tokens_, at++, takeWord(phrase))) return false;
  }
  at_ = at;
  return true;
}

void TokenReader::expect(std::string_view phrase) {
  if (!accept(phrase)) fail(phrase);
}

void TokenReader::expectEnd() const {
  if (!atEnd()) throw Error(Fault::Definition, fmt::format("unexpected {}", tokens_[at_].text), place());
}

const Token& TokenReader::next(std::string_view what) {
  if (atEnd()) fail(what);
  return tokens_[at_++];
}

const Token& TokenReader::name(std::string_view what) {
  if (atEnd() || !tokens_[at_].isName()) fail(what);
  return tokens_[at_++];
}

const Token& TokenReader::string(std::string_view what) {
  if (!seesKind(Token::Kind::String) && !seesKind(Token::Kind::QuotedName)) fail(fmt::format("{} in quotes", what));
  return tokens_[at_++];
}

TokenSpan TokenReader::bracketed(std::string_view what) {
  if (!sees("(")) fail(fmt::format("{} in brackets", what));
  const TokenSpan inside = insideOf(tokens_, at_);
  at_ += inside.size() + 2;
  return inside;
}

TokenSpan TokenReader::until(std::string_view words) {
  const size_t start = std::exchange(at_, findOuter(tokens_, words, at_));
  return tokens_.subspan(start, at_ - start);
}

Span TokenReader::place() const { return tokens_.empty() ? Span() : tokens_[std::min(at_, tokens_.size() - 1)].span; }

void TokenReader::fail(std::string_view expected) const {
  throw Error(Fault::Definition,
              atEnd() ? fmt::format("expected {} after this", expected)
                      : fmt::format("expected {}, but found {}", expected, tokens_[at_].text),
              place());
}

}  // namespace drover::sql
