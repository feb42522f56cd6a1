#include "engine/pig/text/scanning.h"

#include <algorithm>
#include <array>

namespace drover::pig {

bool isCommandWord(std::string_view word) {
  static constexpr auto kWords = std::to_array<std::string_view>(
      {"aliases", "cat",     "cd",       "clear", "copyfromlocal", "copytolocal", "cp",   "describe", "dump",  "exec",
       "exit",    "explain", "fs",       "help",  "history",       "illustrate",  "kill", "ls",       "mkdir", "mv",
       "pwd",     "quit",    "register", "rm",    "rmf",           "run",         "set",  "sh",       "sql"});
  return std::ranges::contains(kWords, word);
}

size_t skipWord(std::string_view text, size_t at) {
  while (at < text.size() && isWordCharacter(text[at])) ++at;
  return at;
}

size_t skipComment(std::string_view text, size_t at) {
  const auto rest = text.substr(std::min(at, text.size()));
  if (rest.starts_with("--") || (at == 0 && rest.starts_with("#!"))) {
    return std::min(text.find_first_of("\r\n", at), text.size());
  }
  if (!rest.starts_with("/*")) return at;
  const size_t close = text.find("*/", at + 2);
  return close == std::string_view::npos ? text.size() : close + 2;
}

size_t skipBlanks(std::string_view text, size_t at) {
  while (at < text.size()) {
    const size_t next = isSpace(text[at]) ? at + 1 : skipComment(text, at);
    if (next == at) break;
    at = next;
  }
  return at;
}

size_t skipQuoted(std::string_view text, size_t at) {
  if (at >= text.size() || !std::string_view("'\"`").contains(text[at])) return at;
  const char quote = text[at];
  for (size_t next = at + 1; next < text.size(); ++next) {
    if (text[next] == quote) return next + 1;
    if (text[next] == '\\' && quote != '`') ++next;
  }
  return at;
}

size_t skipBraces(std::string_view text, size_t at) {
  if (at >= text.size() || text[at] != '{') return at;
  size_t depth = 0;
  for (size_t next = at; next < text.size();) {
    if (text[next] == '{') ++depth;
    if (text[next] == '}' && --depth == 0) return next + 1;
    next = std::max({next + 1, skipComment(text, next), skipQuoted(text, next)});
  }
  return at;
}

bool isCompleteInput(std::string_view text) {
  bool complete = true;
  for (size_t at = skipBlanks(text, 0); at < text.size(); at = skipBlanks(text, at)) {
    const size_t wordEnd = skipWord(text, at);
    const size_t after = skipBlanks(text, wordEnd);
    const bool command =
        isCommandWord(lowerCase(text.substr(at, wordEnd - at))) && !text.substr(after).starts_with('=');
    if (complete && (command || text[at] == '%' || text[at] == '\\')) {
      at = std::min(text.find_first_of(";\n", at), text.size());
    } else if (text[at] == '{') {
      const size_t end = skipBraces(text, at);
      if (end == at) return false;
      complete = text.substr(at, end - at).contains(';');  // a block, and no bag
      at = end;
    } else if (text[at] == '\'' || text[at] == '`') {
      if (skipQuoted(text, at) == at) return false;
      at = skipQuoted(text, at);
      complete = false;
    } else {
      complete = text[at] == ';';
      at = std::max(at + 1, wordEnd);
    }
  }
  return complete;
}

}  // namespace drover::pig
