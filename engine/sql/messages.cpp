#include "engine/sql/messages.h"

#include <algorithm>
#include <charconv>

namespace drover::sql {
namespace {

// DuckDB says where a mistake is by line. With a line break for each space, that all but names the token.
std::string render(TokenSpan tokens, std::vector<size_t>& offsets) {
  std::string text;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (i > 0 && token.afterSpace) text += '\n';
    offsets.push_back(text.size());
    // A database may be named by a keyword, as `default` is.
    const bool qualifies = token.kind == Token::Kind::Word && isAt(tokens, i + 1, ".") && !tokens[i + 1].afterSpace;
    text += qualifies ? '"' + token.text + '"' : token.text;
  }
  return text;
}

// `excerpt` is "LINE 3: b+foo", and a caret on the next line.
std::optional<size_t> tokenAt(std::string_view excerpt, TokenSpan tokens) {
  size_t line = 0;
  std::from_chars(excerpt.data() + std::string_view("LINE ").size(), excerpt.data() + excerpt.size(), line);
  const size_t start = excerpt.find(": ") + 2;
  const size_t caretLine = excerpt.rfind('\n');
  if (line == 0 || caretLine == std::string_view::npos || tokens.empty()) return std::nullopt;

  std::vector<size_t> offsets;
  const std::string text = render(tokens, offsets);
  size_t offset = 0;
  while (--line > 0) offset = text.find('\n', offset) + 1;
  const size_t caret = excerpt.size() - 1 - (caretLine + 1);
  if (!excerpt.substr(start).starts_with("...") && caret > start) offset += caret - start;
  return std::ranges::upper_bound(offsets, offset) - offsets.begin() - 1;
}

std::string hintForHive(TokenSpan tokens, size_t at) {
  const TokenSpan near = tokens.subspan(at - std::min<size_t>(at, 1)).first(std::min<size_t>(at, 1) + 1);
  if (containsAnyOf(near, "lateral explode"))
    return "in place of LATERAL VIEW explode(a), write FROM t, unnest(a) AS u(x)";
  if (containsAnyOf(near, "distribute sort cluster")) return "outside NPath, write ORDER BY";
  if (containsAnyOf(near, "rlike regexp")) return "write regexp_matches(text, pattern)";
  if (containsAnyOf(near, "semi")) return "write SEMI JOIN, without LEFT";
  if (containsAnyOf(near, "collect_list collect_set")) return "write list(x), or list(DISTINCT x)";
  if (containsAnyOf(near, "nvl")) return "write coalesce(a, b)";
  if (tokens[at].kind == Token::Kind::QuotedName) return "double quotes are for names: a string takes single ones";
  return {};
}

}  // namespace

std::string render(TokenSpan statement) {
  std::vector<size_t> offsets;
  return render(statement, offsets);
}

Diagnostic diagnose(std::string_view message, TokenSpan statement) {
  std::optional<size_t> at;
  if (const size_t excerpt = message.rfind("\n\nLINE "); excerpt != std::string_view::npos) {
    at = tokenAt(message.substr(excerpt + 2), statement);
    message = message.substr(0, message.find("\n\nLINE "));  // a syntax error has two
  } else if (message.ends_with("at end of input") && !statement.empty()) {
    at = statement.size() - 1;
  }
  constexpr std::string_view kLabel = " Error: ";
  if (const size_t label = message.substr(0, 40).find(kLabel); label != std::string_view::npos) {
    message.remove_prefix(label + kLabel.size());
  }

  const size_t lineEnd = std::min(message.find('\n'), message.size());
  Diagnostic diagnostic{std::string(message.substr(0, lineEnd)), at ? statement[*at].span : spanOf(statement),
                        std::string(trimmed(message.substr(lineEnd)))};
  std::string& text = diagnostic.message;
  if (text.ends_with('!') || text.ends_with('.')) text.pop_back();
  if (text.size() > 1 && text[1] == lowerCase(text[1])) text[0] = lowerCase(text[0]);
  if (std::string hint = at ? hintForHive(statement, *at) : ""; !hint.empty()) {
    diagnostic.hint = diagnostic.hint.starts_with("Candidate") ? diagnostic.hint + "; " + hint : hint;
  }
  return diagnostic;
}

}  // namespace drover::sql
