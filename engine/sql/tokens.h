// SQL as tokens that know their place in the user's text. All rewriting happens on these, so errors can point back.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "diagnostics/error.h"
#include "engine/sql/job.h"
#include "system/ascii.h"

namespace drover::sql {

struct Token {
  enum class Kind : uint8_t { Word, QuotedName, String, Number, Symbol };

  Kind kind = Kind::Symbol;
  std::string text;  // as DuckDB is to get it; a symbol is one character
  Span span;
  bool afterSpace = true;
  bool holdsFreeText = false;  // a `${..}` value in it would not stay a value if the string were read as SQL

  bool is(std::string_view wordOrSymbol) const { return equalsIgnoringCase(text, wordOrSymbol); }
  bool isAnyOf(std::string_view words) const;  // which are separated by spaces
  bool isName() const { return kind == Kind::Word || kind == Kind::QuotedName; }
  bool opens() const { return is("(") || is("[") || is("{"); }
  bool closes() const { return is(")") || is("]") || is("}"); }
  std::string value() const;  // without its quotes
};

using Tokens = std::vector<Token>;
using TokenSpan = std::span<const Token>;

enum class Dialect : uint8_t { DuckDb, Spark };  // whose rules for quotes the text and its tokens follow

Tokens tokenize(const SqlScript& script, Dialect dialect = Dialect::DuckDb);

// The SQL inside a string literal, or a stretch of its value.
Tokens tokenizeInside(const Token& literal, size_t begin = 0, size_t end = std::string::npos);

void requireBalancedBrackets(TokenSpan tokens);

// These take tokens whose brackets are balanced. "Outer" means inside no bracket.
size_t skipToken(TokenSpan tokens, size_t at);      // past this token or, if it opens a bracket, past the closing one
TokenSpan insideOf(TokenSpan tokens, size_t open);  // what the bracket holds
size_t findOuter(TokenSpan tokens, std::string_view words, size_t from = 0);  // or the size
std::vector<TokenSpan> splitOuter(TokenSpan tokens, std::string_view separator);

bool isAt(TokenSpan tokens, size_t at, std::string_view words);  // false past either end
bool containsAnyOf(TokenSpan tokens, std::string_view words);
Span spanOf(TokenSpan tokens);

// Joins the user's tokens with SQL of our own, which is blamed on `place`.
class SqlBuilder {
 public:
  explicit SqlBuilder(Span place) : place_(std::move(place)) {}
  SqlBuilder& operator<<(std::string_view sql);
  SqlBuilder& operator<<(TokenSpan tokens);
  SqlBuilder& operator<<(const Token& token);
  operator TokenSpan() const { return tokens; }

  Tokens tokens;

 private:
  Span place_;
};

// Reads a statement from left to right. What is expected and absent throws an Error.
class TokenReader {
 public:
  explicit TokenReader(TokenSpan tokens) : tokens_(tokens) {}

  bool atEnd() const { return at_ == tokens_.size(); }
  bool sees(std::string_view words) const { return isAt(tokens_, at_, words); }  // any one of them
  bool seesKind(Token::Kind kind) const { return !atEnd() && tokens_[at_].kind == kind; }
  bool accept(std::string_view phrase);  // all of its words, or nothing
  void expect(std::string_view phrase);
  void expectEnd() const;

  const Token& next(std::string_view what);
  const Token& name(std::string_view what);
  const Token& string(std::string_view what);  // in single quotes or, as Hive allows, double ones
  TokenSpan bracketed(std::string_view what);
  TokenSpan until(std::string_view words);  // the first outer one of them, or the end
  TokenSpan rest() const { return tokens_.subspan(at_); }

  Span place() const;
  [[noreturn]] void fail(std::string_view expected) const;

 private:
  TokenSpan tokens_;
  size_t at_ = 0;
};

}  // namespace drover::sql
