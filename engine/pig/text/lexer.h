// Cuts a script into tokens, as far as the parser asks for them.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "engine/pig/text/parameters.h"
#include "engine/pig/text/syntax.h"

namespace drover::pig {

struct Token {
  enum class Kind { End, Word, Position, Number, String, Command, Symbol, Invalid };

  Kind kind = Kind::End;
  std::string_view text;
  std::string key;  // of a word, in lower case; of a symbol, itself
  size_t start = 0;

  size_t end() const { return start + text.size(); }
};

// Mistakes throw a Fault::Definition error.
class Lexer {
 public:
  // Each token that is taken is appended to `transcript`.
  Lexer(const Expansion& script, std::string& transcript) : script_(script), transcript_(transcript) {}

  const Token& peek(size_t ahead = 0);
  Token take();
  bool at(std::string_view key, size_t ahead = 0) { return peek(ahead).key == key; }
  bool accept(std::string_view key);
  void expect(std::string_view key);
  std::string takeString(std::string_view what);
  [[noreturn]] void fail(std::string_view expected, std::string hint = {});

  // What follows the last token taken, up to a semicolon or the end of the line.
  statement::Command takeCommandLine();
  // The text between the next token, which is a brace, and its match.
  Span takeBlock();
  // Goes on after the statement that starts at `start`, whatever it holds.
  void skipStatement(size_t start);

  size_t position() { return peek().start; }
  Span spanOf(const Token& token) const { return script_.spanOf(token.start, token.end()); }
  Span spanFrom(size_t start) const { return script_.spanOf(start, std::max(start, takenEnd_)); }

 private:
  Token scan();
  void resumeAt(size_t position);
  std::string unescape(size_t start, size_t end) const;

  const Expansion& script_;
  std::string& transcript_;
  std::deque<Token> ahead_;
  size_t next_ = 0;
  size_t takenEnd_ = 0;
};

}  // namespace drover::pig
