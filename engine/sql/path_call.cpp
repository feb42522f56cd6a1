#include "engine/sql/path_call.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "diagnostics/suggest.h"

namespace drover::sql {
namespace {

bool isNumberedArgument(TokenSpan tokens, size_t at) {
  const std::string name = lowerCase(tokens[at].text);
  return name.size() > 3 && name.starts_with("arg") && std::ranges::all_of(name.substr(3), isDigit) &&
         isAt(tokens, at + 1, "(");
}

// Where the input and its keys end, and the list of arguments starts.
size_t startOfArguments(TokenSpan tokens) {
  size_t at = 0;
  for (; at < tokens.size(); at = skipToken(tokens, at)) {
    if (isNumberedArgument(tokens, at)) break;
    if (tokens[at].is(",") && at + 1 < tokens.size() &&
        (tokens[at + 1].kind == Token::Kind::String || tokens[at + 1].is("skipsAhead") ||
         isNumberedArgument(tokens, at + 1))) {
      break;
    }
  }
  return at;
}

void readInput(TokenSpan tokens, PathCall& call) {
  TokenReader reader(tokens);
  reader.accept("ON");
  const TokenSpan rest = reader.rest();
  const size_t by = findOuter(rest, "by");
  call.input = rest.first(by == rest.size() || by == 0 ? by : by - 1);
  if (call.input.empty()) throw Error(Fault::Definition, "NPath needs a table or a subquery first", call.span);
  if (call.input.back().isName()) call.alias = call.input.back().value();

  reader = TokenReader(rest.subspan(call.input.size()));
  if (reader.accept("PARTITION BY") || reader.accept("DISTRIBUTE BY") || reader.accept("CLUSTER BY")) {
    const TokenSpan clauses = reader.rest();
    const size_t next = findOuter(clauses, "by");
    const size_t end = next == clauses.size() || next == 0 ? next : next - 1;
    if (end == 0) reader.fail("a column");
    call.keys = splitOuter(clauses.first(end), ",");
    reader = TokenReader(clauses.subspan(end));
  }
  if (reader.atEnd()) return;
  if (!reader.accept("ORDER BY") && !reader.accept("SORT BY")) reader.fail("PARTITION BY or ORDER BY");
  if (reader.atEnd()) reader.fail("a column");
  call.order = reader.rest();
}

// Gives the arguments other than skipsAhead, without Hive's argN(..) around them.
std::vector<TokenSpan> readArguments(TokenSpan tokens, PathCall& call) {
  std::vector<TokenSpan> arguments;
  for (TokenSpan argument : splitOuter(tokens, ",")) {
    if (isNumberedArgument(argument, 0) && skipToken(argument, 1) == argument.size() && argument.size() > 3) {
      argument = insideOf(argument, 1);
    }
    if (!argument[0].is("skipsAhead")) {
      arguments.push_back(argument);
      continue;
    }
    TokenReader reader(argument.subspan(1));
    while (reader.sees("( = : >")) reader.next("true or false");
    call.pattern.skipsAhead = reader.atEnd() || reader.accept("TRUE");
    if (!call.pattern.skipsAhead && !reader.accept("FALSE")) reader.fail("true or false");
    reader.accept(")");
    reader.expectEnd();
  }
  return arguments;
}

const Token& constantString(TokenSpan argument, std::string_view what) {
  TokenReader reader(argument);
  const Token& literal = reader.string(what);
  reader.expectEnd();
  return literal;
}

class PatternReader {
 public:
  PatternReader(const Token& literal, const std::map<std::string, TokenSpan>& symbols, PathCall& call)
      : literal_(literal), text_(literal.value()), symbols_(symbols), call_(call) {}

  void read() {
    for (size_t start = 0; start <= text_.size();) {
      size_t end = endOfStep(start);
      const size_t next = end + 1;
      auto repeat = PathPattern::Repeat::Once;
      if (end > start && (text_[end - 1] == '+' || text_[end - 1] == '*')) {
        repeat = text_[--end] == '+' ? PathPattern::Repeat::OneOrMore : PathPattern::Repeat::AnyNumber;
      }
      call_.pattern.steps.push_back({conditionOf(start, end), repeat});
      start = next;
    }
  }

 private:
  size_t endOfStep(size_t at) const {
    bool quoted = false;
    for (int depth = 0; at < text_.size() && (text_[at] != '.' || depth > 0); ++at) {
      if (text_[at] == '\'') quoted = !quoted;
      if (!quoted) depth += (text_[at] == '(') - (text_[at] == ')');
    }
    return at;
  }

  size_t conditionOf(size_t start, size_t end) {
    const std::string step = text_.substr(start, end - start);
    const bool isExpression = step.starts_with('(') && step.ends_with(')');
    const auto [known, isNew] = conditions_.try_emplace(isExpression ? step : lowerCase(step), call_.conditions.size());
    if (!isNew) return known->second;

    Span place = literal_.span;
    if (end + 1 < place.length)
      place = {place.source, static_cast<uint32_t>(place.offset + 1 + start), static_cast<uint32_t>(end - start)};
    SqlBuilder condition(place);
    if (isExpression) {
      appendExpression(tokenizeInside(literal_, start, end), condition);
    } else if (const auto symbol = symbols_.find(lowerCase(step)); symbol != symbols_.end()) {
      appendSymbol(symbol->second, condition);
    } else {
      std::vector<std::string> names;
      for (const auto& entry : symbols_) names.push_back(entry.first);
      const std::string suggestion = didYouMean(lowerCase(step), names);
      throw Error(Fault::Definition, fmt::format("unknown symbol '{}' in the pattern", step), place,
                  step.empty() || !std::ranges::all_of(step, isWordCharacter)
                      ? "a pattern is names or (conditions) joined by dots, each with at most one * or +"
                      : suggestion);
    }
    call_.conditions.push_back(std::move(condition.tokens));
    return known->second;
  }

  static void appendSymbol(TokenSpan condition, SqlBuilder& out) { out << "coalesce((" << condition << "), false)"; }

  // SQL in which symbols stand for their conditions, and &&, || and ! for AND, OR and NOT.
  void appendExpression(TokenSpan tokens, SqlBuilder& out) const {
    out << "coalesce(";
    for (size_t at = 0; at < tokens.size(); ++at) {
      const Token& token = tokens[at];
      const bool mayBeSymbol =
          token.kind == Token::Kind::Word && !isAt(tokens, at - 1, ".") && !isAt(tokens, at + 1, "(");
      if (const auto symbol = symbols_.find(lowerCase(token.text)); mayBeSymbol && symbol != symbols_.end()) {
        appendSymbol(symbol->second, out);
      } else if (token.isAnyOf("& |") && isAt(tokens, at + 1, token.text)) {
        out << (token.is("&") ? "AND" : "OR");
        ++at;
      } else if (token.is("!") && !isAt(tokens, at + 1, "=")) {
        out << "NOT";
      } else {
        out << token;
      }
    }
    out << ", false)";
  }

  const Token& literal_;
  std::string text_;
  const std::map<std::string, TokenSpan>& symbols_;
  PathCall& call_;
  std::map<std::string, size_t> conditions_;  // by the step's text
};

}  // namespace

PathCall readPathCall(TokenSpan tokens, const Span& span) {
  PathCall call{.span = span};
  const size_t start = startOfArguments(tokens);
  readInput(tokens.first(start), call);
  const std::vector<TokenSpan> arguments = readArguments(tokens.subspan(start), call);
  if (arguments.size() < 2 || arguments.size() % 2 != 0) {
    throw Error(Fault::Definition, fmt::format("NPath cannot take {} arguments", arguments.size()), span,
                "it takes a pattern, then a name and a condition for each symbol, and last a select list");
  }

  std::map<std::string, TokenSpan> symbols;
  for (size_t i = 1; i + 1 < arguments.size(); i += 2) {
    const Token& name = constantString(arguments[i], "a symbol's name");
    if (!symbols.emplace(lowerCase(name.value()), arguments[i + 1]).second) {
      throw Error(Fault::Definition, fmt::format("the symbol {} is defined twice", name.text), name.span);
    }
    call.symbols.push_back(arguments[i + 1]);
  }
  PatternReader(constantString(arguments.front(), "the pattern"), symbols, call).read();

  call.selectList = tokenizeInside(constantString(arguments.back(), "the select list"));
  if (isAt(call.selectList, 0, "select")) call.selectList.erase(call.selectList.begin());
  if (splitOuter(call.selectList, ",").empty()) {
    throw Error(Fault::Definition, "the select list is empty", spanOf(arguments.back()));
  }
  return call;
}

}  // namespace drover::sql
