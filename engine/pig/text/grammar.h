// Reads the parts of statements: expressions, schemas and relational operators.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/pig/text/lexer.h"
#include "engine/pig/text/syntax.h"

namespace drover::pig {

// Keeps the aliases of one call of a macro apart from all others, by giving them the names that Pig does.
struct AliasMask {
  std::string macro;
  size_t call = 0;
  std::set<std::string> arguments;  // and results: the caller's own names
  std::set<std::string> defined;
  AliasMask* outer = nullptr;
};

class Grammar {
 public:
  static constexpr size_t kDeepestNesting = 200;  // of brackets of any kind
  static constexpr size_t kLongestChain = 1000;   // of operators, each an operand of the next

  Grammar(Lexer& lexer, AliasMask* mask) : in_(lexer), mask_(mask) {}

  // Names
  bool atName(size_t ahead = 0);
  std::string identifier(std::string_view what);
  Name reference(const Token& word) const;
  std::string define(std::string alias);  // gives the name that it goes by

  // Expressions, in expressions.cpp
  Expression condition();
  Expression value();
  Expression valueOrRange();

  // Schemas, in schemas.cpp
  std::optional<DeclaredFields> asClause();

  // Operators, in operators.cpp
  bool atOperator();
  Operator relationalOperator();
  Operator::Input input();
  FunctionClause functionClause();
  StreamCommand streamCommand();
  void skipParallel();

 private:
  // Counts one level of nesting while it lives.
  class Level {
   public:
    explicit Level(Grammar& grammar);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --depth_; }

   private:
    size_t& depth_;
  };

  Expression make(Expression::Form form, std::vector<Expression> operands, size_t start);
  Expression junction(bool isOr);
  Expression negation();
  Expression comparison();
  Expression chain(bool isSum);
  Expression unary();
  Expression postfix();
  Expression primary();
  Expression number();
  Expression field();
  Expression fieldOrRange();
  Expression parenthesised();
  Expression square();
  Expression caseExpression();
  std::vector<Expression> listUpTo(std::string_view close);
  bool atField();
  bool atCall();
  std::string functionName();

  bool atCast();
  Type type(bool namesAll);
  Field declaredField(size_t& unnamed, bool namesAll);
  std::vector<Field> declaredFields(bool namesAll);

  void readClause(const std::string& keyword, Operator& result);
  clause::Load load();
  clause::Foreach foreachClause();
  NestedStatement nestedStatement();
  std::vector<GenerateItem> generate();
  clause::Keys keys();
  clause::Group group(std::vector<Operator::Input>& inputs);
  clause::Join join(std::vector<Operator::Input>& inputs);
  clause::Cube cube();
  std::vector<OrderKey> orderKeys();
  StreamCommand::Channel channel();
  void skipPartitioner();

  Lexer& in_;
  AliasMask* mask_;
  size_t depth_ = 0;
  std::vector<Name> calls_;  // of the operator being read
};

}  // namespace drover::pig
