// The grammar of the relational operators.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "diagnostics/suggest.h"
#include "engine/pig/text/grammar.h"
#include "engine/pig/text/scanning.h"

namespace drover::pig {
namespace {

constexpr auto kOperators = std::to_array<std::string_view>({"load", "filter", "foreach", "group", "cogroup", "join",
                                                             "cross", "union", "distinct", "order", "rank", "limit",
                                                             "sample", "cube", "stream", "mapreduce", "native"});

void checkStrategy(const std::string& strategy, const Span& span, const std::vector<std::string>& known) {
  if (std::ranges::contains(known, strategy)) return;
  throw Error(Fault::Definition, fmt::format("unknown strategy '{}'", strategy), span, didYouMean(strategy, known));
}

// Strategies change nothing here, but a join that Pig would refuse is refused.
void checkJoinStrategy(const std::string& strategy, const Span& span, const clause::Join& join) {
  checkStrategy(strategy, span, {"replicated", "repl", "hash", "default", "skewed", "merge", "merge-sparse", "bloom"});
  const auto refuse = [&](std::string_view what) {
    throw Error(Fault::Definition, fmt::format("a '{}' join cannot be {}", strategy, what), span, "leave out USING");
  };
  if (strategy.starts_with("repl") && join.keepsRight) refuse("a right or full outer join");
  if (strategy == "bloom" && join.keepsLeft && join.keepsRight) refuse("a full outer join");
  if (strategy == "skewed" && join.keys.size() > 2) refuse("of more than two relations");
}

}  // namespace

bool Grammar::atOperator() {
  if (!std::ranges::contains(kOperators, in_.peek().key)) return false;
  // `rank`, `cube` and `native` may be aliases too.
  return !atName() || (!in_.at(";", 1) && !in_.at(")", 1) && in_.peek(1).kind != Token::Kind::End);
}

Operator Grammar::relationalOperator() {
  const Level level(*this);
  const size_t start = in_.position();
  Operator result;
  auto outerCalls = std::exchange(calls_, {});
  if (atOperator()) {
    readClause(in_.take().key, result);
  } else if (const auto next = in_.peek(1).kind;
             in_.peek().kind == Token::Kind::Word && next != Token::Kind::Symbol && next != Token::Kind::End) {
    in_.fail("an operator such as LOAD or FOREACH", didYouMean(in_.peek().key, {kOperators.begin(), kOperators.end()}));
  } else {
    result.inputs.push_back(input());
  }
  skipParallel();
  result.span = in_.spanFrom(start);
  result.calls = std::exchange(calls_, std::move(outerCalls));
  return result;
}

void Grammar::readClause(const std::string& keyword, Operator& result) {
  auto& clause = result.clause;
  auto& inputs = result.inputs;
  if (keyword == "mapreduce" || keyword == "native") {
    throw Error(Fault::Definition, "MAPREDUCE and NATIVE are not supported: they run a jar on Hadoop",
                in_.spanOf(in_.peek()), "run the program with STREAM or sh instead");
  }
  if (keyword == "load") {
    clause = load();
  } else if (keyword == "group" || keyword == "cogroup") {
    clause = group(inputs);
  } else if (keyword == "join") {
    clause = join(inputs);
  } else if (keyword == "union" || keyword == "cross") {
    clause = keyword == "union" ? Operator::Clause(clause::Union{in_.accept("onschema")}) : clause::Cross{};
    do {
      inputs.push_back(input());
    } while (in_.accept(","));
    skipPartitioner();
  } else {
    inputs.push_back(input());
  }
  if (keyword == "filter") {
    in_.expect("by");
    clause = clause::Filter{condition()};
  } else if (keyword == "foreach") {
    clause = foreachClause();
  } else if (keyword == "distinct") {
    clause = clause::Distinct{};
    skipPartitioner();
  } else if (keyword == "order") {
    clause = clause::Order{orderKeys()};
  } else if (keyword == "rank") {
    clause = clause::Rank{in_.at("by") ? orderKeys() : std::vector<OrderKey>(), in_.accept("dense")};
  } else if (keyword == "limit") {
    clause = clause::Limit{value()};
  } else if (keyword == "sample") {
    clause = clause::Sample{value()};
  } else if (keyword == "cube") {
    clause = cube();
  } else if (keyword == "stream") {
    in_.expect("through");
    clause::Stream stream;
    if (atName()) {
      stream.command = reference(in_.take());
    } else {
      stream.command = streamCommand();
    }
    stream.as = asClause();
    clause = std::move(stream);
  }
}

Operator::Input Grammar::input() {
  if (in_.accept("(")) {
    auto inlined = std::make_shared<const Operator>(relationalOperator());
    in_.expect(")");
    if (std::holds_alternative<clause::Alias>(inlined->clause)) return inlined->inputs.front();
    return {{.span = inlined->span}, inlined};
  }
  if (!atName() && !in_.at("@")) identifier("the alias of a relation");
  return {reference(in_.take())};
}

void Grammar::skipParallel() {
  if (!in_.accept("parallel")) return;
  if (in_.peek().kind != Token::Kind::Number) in_.fail("a number");
  in_.take();
}

void Grammar::skipPartitioner() {
  if (!in_.accept("partition")) return;
  in_.expect("by");
  functionName();
}

FunctionClause Grammar::functionClause() {
  const size_t start = in_.position();
  StorageCall call{.name = functionName()};
  if (in_.accept("(")) {
    while (!in_.accept(")")) {
      if (!call.arguments.empty()) in_.expect(",");
      call.arguments.push_back(in_.takeString("an argument"));
    }
  }
  return {std::move(call), in_.spanFrom(start)};
}

clause::Load Grammar::load() {
  clause::Load load;
  load.locationSpan = in_.spanOf(in_.peek());
  load.location = in_.takeString("a location");
  load.loader = in_.accept("using") ? functionClause() : FunctionClause{{.name = ""}, load.locationSpan};
  load.as = asClause();
  if (in_.at("using")) in_.fail("';'", "USING goes before AS");
  return load;
}

clause::Foreach Grammar::foreachClause() {
  clause::Foreach result{.hasBlock = in_.accept("{")};
  while (result.hasBlock && !in_.at("generate")) {
    if (in_.accept(";")) continue;
    if (result.block.size() >= kLongestChain) in_.fail("GENERATE", "a block holds at most 1000 statements");
    result.block.push_back(nestedStatement());
    in_.expect(";");
  }
  result.items = generate();
  if (result.hasBlock) {
    skipParallel();
    while (in_.accept(";")) continue;
    in_.expect("}");
  }
  return result;
}

NestedStatement Grammar::nestedStatement() {
  using enum NestedStatement::Operator;
  const size_t start = in_.position();
  NestedStatement nested{.alias = identifier("GENERATE or a nested alias")};
  in_.expect("=");
  const std::string keyword = in_.peek().key;
  nested.what = keyword == "filter"     ? Filter
                : keyword == "order"    ? Order
                : keyword == "distinct" ? Distinct
                : keyword == "limit"    ? Limit
                : keyword == "cross"    ? Cross
                : keyword == "foreach"  ? Foreach
                                        : None;
  if (nested.what == None) {
    if (atOperator() && atName(1)) {
      in_.fail("a nested operator", "a block may use only CROSS, DISTINCT, FILTER, FOREACH, LIMIT and ORDER");
    }
    nested.inputs.push_back(condition());
  } else {
    in_.take();
    do {
      // `LIMIT b (n)` would otherwise read as a call.
      nested.inputs.push_back(nested.what == Limit && in_.at("(", 1) ? field() : postfix());
    } while (nested.what == Cross && in_.accept(","));
  }
  if (nested.what == Filter) {
    in_.expect("by");
    nested.argument = condition();
  }
  if (nested.what == Limit) nested.argument = value();
  if (nested.what == Order) nested.keys = orderKeys();
  if (nested.what == Foreach) nested.items = generate();
  skipParallel();
  nested.span = in_.spanFrom(start);
  return nested;
}

std::vector<GenerateItem> Grammar::generate() {
  in_.expect("generate");
  std::vector<GenerateItem> items;
  do {
    const bool flattened = in_.accept("flatten");
    if (flattened) in_.expect("(");
    auto value = valueOrRange();
    if (in_.at("?")) in_.fail(flattened ? "')'" : "',' or ';'", "`condition ? a : b` needs parentheses of its own");
    if (flattened) in_.expect(")");
    items.push_back({std::move(value), flattened, asClause()});
  } while (in_.accept(","));
  return items;
}

clause::Keys Grammar::keys() {
  const size_t start = in_.position();
  in_.expect("by");
  clause::Keys keys;
  if (in_.at("all")) in_.fail("a key", "for one group of all rows, leave out BY");
  auto key = valueOrRange();
  if (key.as<form::Tuple>() && !key.operands.empty()) {
    keys.values = std::move(key.operands);
  } else {
    keys.values.push_back(std::move(key));
  }
  keys.span = in_.spanFrom(start);
  return keys;
}

clause::Group Grammar::group(std::vector<Operator::Input>& inputs) {
  clause::Group group;
  do {
    inputs.push_back(input());
    if (inputs.size() > 1 && in_.at(";")) in_.fail("BY", "several keys go in parentheses: BY (a, b)");
    if (in_.at("all") || in_.at("any")) {
      const Token word = in_.take();
      using enum clause::Keys::Mode;
      group.keys.push_back({.mode = word.key == "all" ? All : Any, .span = in_.spanOf(word)});
    } else {
      group.keys.push_back(keys());
    }
    group.keys.back().inner = in_.accept("inner");
    in_.accept("outer");
  } while (in_.accept(","));
  if (in_.accept("using")) {
    const Span span = in_.spanOf(in_.peek());
    checkStrategy(lowerCase(in_.takeString("a strategy")), span, {"collected", "merge", "regular"});
  }
  skipPartitioner();
  return group;
}

clause::Join Grammar::join(std::vector<Operator::Input>& inputs) {
  clause::Join join;
  do {
    if (inputs.size() == 2 && (join.keepsLeft || join.keepsRight)) in_.fail("';'", "an outer join takes two relations");
    inputs.push_back(input());
    join.keys.push_back(keys());
    if (inputs.size() == 1 && (in_.at("left") || in_.at("right") || in_.at("full"))) {
      const auto side = in_.take().key;
      join.keepsLeft = side != "right";
      join.keepsRight = side != "left";
      in_.accept("outer");
    }
    in_.accept("inner");
  } while (in_.accept(","));
  if (inputs.size() < 2) in_.fail("',' and a second relation");
  if (in_.accept("using")) {
    const Span span = in_.spanOf(in_.peek());
    checkJoinStrategy(lowerCase(in_.takeString("a strategy")), span, join);
  }
  skipPartitioner();
  return join;
}

clause::Cube Grammar::cube() {
  in_.expect("by");
  clause::Cube cube;
  do {
    const bool rollup = in_.accept("rollup");
    if (!rollup && !in_.accept("cube")) in_.fail("CUBE or ROLLUP");
    in_.expect("(");
    if (in_.at(")")) in_.fail("a field");
    cube.parts.push_back({rollup, listUpTo(")")});
  } while (in_.accept(","));
  return cube;
}

std::vector<OrderKey> Grammar::orderKeys() {
  in_.expect("by");
  std::vector<OrderKey> keys;
  bool enclosed = false;
  do {
    enclosed = enclosed || in_.accept("(");
    if (atCall()) in_.fail("a field", "sort keys are fields: compute this one in a FOREACH first");
    keys.push_back({fieldOrRange()});
    if (const auto& key = in_.peek().key; key.size() == 1 && std::string_view("+-*/%.#").contains(key)) {
      in_.fail("ASC, DESC or the next key", "sort keys are fields: compute this one in a FOREACH first");
    }
    enclosed = enclosed && !in_.accept(")");
    keys.back().descending = in_.accept("desc");
    in_.accept("asc");
    enclosed = enclosed && !in_.accept(")");
  } while (in_.accept(","));
  if (enclosed) in_.expect(")");
  if (in_.at("using")) {
    throw Error(Fault::Definition, "ORDER with a comparison function is not supported", in_.spanOf(in_.peek()));
  }
  return keys;
}

// The first of a list. Pig only keeps further outputs for people to look at.
StreamCommand::Channel Grammar::channel() {
  std::vector<StreamCommand::Channel> channels;
  do {
    auto& channel = channels.emplace_back();
    if (!in_.accept("stdin") && !in_.accept("stdout")) channel.file = in_.takeString("stdin, stdout or a file");
    if (in_.accept("using")) channel.format = functionClause();
  } while (in_.accept(","));
  return channels.front();
}

StreamCommand Grammar::streamCommand() {
  if (in_.peek().kind != Token::Kind::Command) in_.fail("a command in backquotes");
  const Token token = in_.take();
  StreamCommand command{.text = std::string(token.text.substr(1, token.text.size() - 2)), .span = in_.spanOf(token)};
  while (in_.at("input") || in_.at("output") || in_.at("ship") || in_.at("cache") || in_.at("stderr")) {
    const auto keyword = in_.take().key;
    in_.expect("(");
    if (keyword == "input") command.input = channel();
    if (keyword == "output") command.output = channel();
    while (in_.peek().kind == Token::Kind::String) {
      auto file = in_.takeString("a file");
      if (keyword != "stderr") command.files.push_back(std::move(file));
      if (in_.accept("limit")) number();
      in_.accept(",");
    }
    in_.expect(")");
  }
  return command;
}

}  // namespace drover::pig
