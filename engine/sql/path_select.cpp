#include "engine/sql/path_select.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "diagnostics/suggest.h"
#include "engine/duckdb/database.h"

namespace drover::sql {
namespace {

bool isPath(TokenSpan tokens, size_t at) {
  return at < tokens.size() && tokens[at].isName() && equalsIgnoringCase(tokens[at].value(), "tpath") &&
         !isAt(tokens, at - 1, ".");
}

// Whether an item ends in a name for it, with or without AS.
bool hasAlias(TokenSpan item) {
  if (item.size() < 2 || !item.back().isName()) return false;
  const Token& before = item[item.size() - 2];
  if (before.is("as")) return true;
  if (item.back().isAnyOf("end null true false") || (item.size() > 2 && item[item.size() - 3].is("interval")))
    return false;
  return before.kind == Token::Kind::Symbol ? before.closes() : !before.isAnyOf("and or not like ilike is from div");
}

class Rewriter {
 public:
  Rewriter(const std::vector<std::string>& columns, const std::function<bool(const std::string&)>& isAggregate)
      : columns_(columns), isAggregate_(isAggregate) {}

  PathSelect run(TokenSpan list) {
    SqlBuilder out(spanOf(list));
    size_t place = 0;
    for (const TokenSpan item : splitOuter(list, ",")) {
      if (place > 0) out << ",";
      if (item.back().is("*")) {
        out << allColumns(false);
      } else if (hasAlias(item)) {
        rewrite(item.first(item.size() - 1), out);
        out << item.last(1);
      } else {
        rewrite(item, out);
        const bool isColumn = item.back().isName() && (item.size() == 1 || (item.size() == 3 && item[1].is(".")));
        out << "AS" << (isColumn ? item.back().text : fmt::format("matchpath_col_{}", place));
      }
      ++place;
    }
    result_.list = std::move(out.tokens);
    return std::move(result_);
  }

 private:
  std::optional<size_t> findColumn(const Token& token) const {
    for (size_t i = 0; i < columns_.size() && token.isName(); ++i) {
      if (equalsIgnoringCase(columns_[i], token.value())) return i;
    }
    return std::nullopt;
  }

  // The column after "tpath." or "tpath[i].".
  const Token& member(TokenSpan tokens, size_t at) {
    TokenReader reader(tokens.subspan(at - 1));
    reader.expect(".");
    const Token& name = reader.name("a column");
    const auto column = findColumn(name);
    if (!column) {
      throw Error(Fault::Definition, fmt::format("the rows of tpath have no column {}", name.text), name.span,
                  didYouMean(name.value(), columns_));
    }
    result_.columns.insert(*column);
    return name;
  }

  std::string allColumns(bool asStruct) {
    std::vector<std::string> items;
    for (size_t i = 0; i < columns_.size(); ++i) {
      result_.columns.insert(i);
      items.push_back(fmt::format(fmt::runtime(asStruct ? "{0} := {0}" : "{0}"), duck::quoteName(columns_[i])));
    }
    return fmt::format(fmt::runtime(asStruct ? "struct_pack({})" : "{}"), fmt::join(items, ", "));
  }

  void addWindow(SqlBuilder& call, SqlBuilder& out) {
    const std::string name = fmt::format("\"#{}\"", result_.windows.size());
    call << "OVER" << PathSelect::kWindow << "AS" << name;
    result_.windows.push_back(std::move(call.tokens));
    out << name;
  }

  void addList(TokenSpan element, SqlBuilder& out) {
    addWindow(SqlBuilder(spanOf(element)) << "list(" << element << ")", out);
  }

  void rewrite(TokenSpan tokens, SqlBuilder& out) {
    for (size_t at = 0; at < tokens.size();) {
      if (isPath(tokens, at)) {
        at = rewritePath(tokens, at, out);
      } else if (tokens[at].isName() && isAt(tokens, at + 1, "(") &&
                 rewriteCall(tokens[at], insideOf(tokens, at + 1), out)) {
        at = skipToken(tokens, at + 1);
      } else {
        if (const auto column = findColumn(tokens[at])) result_.columns.insert(*column);
        out << tokens[at++];
      }
    }
  }

  // tpath, tpath.x, tpath[i], tpath[i].x or tpath.x[i]. Gives the position after it.
  size_t rewritePath(TokenSpan tokens, size_t at, SqlBuilder& out) {
    const Span span = tokens[at++].span;
    std::optional<TokenSpan> index;
    SqlBuilder element(span);
    while (true) {
      if (!index && isAt(tokens, at, "[")) {
        index = insideOf(tokens, at);
        at = skipToken(tokens, at);
      } else if (element.tokens.empty() && isAt(tokens, at, ".")) {
        element << member(tokens.subspan(at), 1);
        at += 2;
      } else {
        break;
      }
    }
    if (element.tokens.empty()) element << allColumns(true);

    if (!index) {
      addList(element, out);
    } else if (index->size() == 1 && index->front().is("0")) {
      out << element;
    } else {
      SqlBuilder call(span);
      const size_t windows = result_.windows.size();
      rewrite(*index, call << "nth_value(" << element << ", 1 + (");
      if (result_.windows.size() > windows) {
        throw Error(Fault::Definition, "an index of tpath may use its size and the starting row, but no other row",
                    span);
      }
      addWindow(call << "))", out);
    }
    return at;
  }

  bool rewriteCall(const Token& function, TokenSpan arguments, SqlBuilder& out) {
    const bool ofWholePath = arguments.size() == 1 && (isPath(arguments, 0) || arguments[0].is("*"));
    const bool ofOneColumn = arguments.size() == 3 && isPath(arguments, 0) && arguments[1].is(".");
    if (function.isAnyOf("size len length array_length") ? ofWholePath || ofOneColumn
                                                         : function.is("count") && ofWholePath) {
      if (ofOneColumn) member(arguments, 2);
      out << PathSelect::kLength;
      return true;
    }

    bool usesEachRow = false, usesMore = false;
    for (size_t at = 0; at < arguments.size(); ++at) {
      if (isEachRow(arguments, at)) {
        usesEachRow = true;
        at += 2;
      } else {
        usesMore |= isPath(arguments, at) || (findColumn(arguments[at]) && !isAt(arguments, at + 1, "("));
      }
    }
    if (!usesEachRow || !isAggregate_(lowerCase(function.value()))) return false;
    usesMore ? aggregateOverList(function, arguments, out) : aggregateOverWindow(function, arguments, out);
    return true;
  }

  // In an aggregate, tpath.x is the value in each row of the path.
  static bool isEachRow(TokenSpan tokens, size_t at) {
    return isPath(tokens, at) && isAt(tokens, at + 1, ".") && !isAt(tokens, at + 3, "[");
  }

  void aggregateOverWindow(const Token& function, TokenSpan arguments, SqlBuilder& out) {
    SqlBuilder call(function.span);
    call << function << "(";
    for (size_t at = 0; at < arguments.size(); ++at) {
      if (isEachRow(arguments, at)) {
        at += 2;
        call << TokenSpan(&member(arguments, at), 1);
      } else {
        call << arguments[at];
      }
    }
    addWindow(call << ")", out);
  }

  // The arguments also use the starting row, as in sum(tpath.x - x), so each match has values of its own.
  void aggregateOverList(const Token& function, TokenSpan arguments, SqlBuilder& out) {
    const size_t comma = findOuter(arguments, ",");
    const bool distinct = arguments[0].is("distinct");
    Tokens element;
    for (size_t at = distinct; at < comma; ++at) {
      element.push_back(arguments[at]);
      if (isEachRow(arguments, at)) element.back() = {Token::Kind::QuotedName, "\"#row\"", arguments[at].span};
    }
    out << "list_aggregate(" << (distinct ? "list_distinct(" : "(") << "list_transform(";
    addList(SqlBuilder(function.span) << allColumns(true), out);
    rewrite(element, out << ", lambda \"#row\":");
    out << "))," << duck::quoteText(function.value()) << arguments.subspan(comma) << ")";
  }

  const std::vector<std::string>& columns_;
  const std::function<bool(const std::string&)>& isAggregate_;
  PathSelect result_;
};

}  // namespace

PathSelect rewritePathSelect(TokenSpan list, const std::vector<std::string>& columns,
                             const std::function<bool(const std::string&)>& isAggregate) {
  return Rewriter(columns, isAggregate).run(list);
}

}  // namespace drover::sql
