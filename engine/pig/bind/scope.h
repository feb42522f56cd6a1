// Binds expressions to the fields of a row, or of a bag's tuples.
#pragma once

#include <exception>
#include <map>
#include <string>
#include <vector>

#include "engine/pig/bind/environment.h"

namespace drover::pig {

// A value with the name that it would have as a field.
struct Item {
  ExprPtr value;
  std::string name;
  bool spread = false;  // an open tuple that stands for all its fields
};

ExprPtr tupleOf(const std::vector<Item>& items, const Span& span);
ExprPtr orElse(const ExprPtr& value, const ExprPtr& otherwise);  // where it is null
std::vector<Item> fieldsOf(const ExprPtr& tuple);

// An alias of a FOREACH's block.
struct NestedAlias {
  std::string name;
  Item item;
  std::exception_ptr failure;              // it only matters if the alias is used
  const Expression* definition = nullptr;  // unless it is a bag's operator: inside those it is bound again
};

// Mistakes throw a Fault::Definition error.
class Scope {
 public:
  // Over a relation's columns.
  Scope(Environment& environment, Type row) : environment_(environment), row_(std::move(row)) {}
  // Over the tuples of a bag, for a nested operator of `outer`.
  Scope(const Scope& outer, const Type& bag);

  Item bind(const Expression& expression);
  ExprPtr value(const Expression& expression) { return bind(expression).value; }
  ExprPtr condition(const Expression& expression);
  std::vector<Item> expand(const Expression& expression);  // which may be a range
  std::vector<Item> expand(const std::vector<Expression>& expressions);
  std::vector<SortKey> sortKeys(const std::vector<OrderKey>& keys);
  ExprPtr count(const Expression& expression);  // of a LIMIT

  Environment& environment() const { return environment_; }
  void define(NestedAlias alias);

 private:
  ExprPtr wholeRow() const;
  Item column(size_t index) const;
  std::optional<Item> nestedAlias(const Name& name);
  const Relation* scalarRelation(const Expression& expression);
  Item scalar(const Relation& relation, const Expression& dot);

  Item bindForm(const form::Literal&, const Expression&);
  Item bindForm(const form::Named&, const Expression&);
  Item bindForm(const form::Position&, const Expression&);
  Item bindForm(const form::Range&, const Expression&);
  Item bindForm(const form::Dot&, const Expression&);
  Item bindForm(const form::LookUp&, const Expression&);

  // In operations.cpp
  Item bindForm(const form::Call&, const Expression&);
  Item bindForm(const form::Cast&, const Expression&);
  Item bindForm(const form::Compute&, const Expression&);
  Item bindForm(const form::Compare&, const Expression&);
  Item bindForm(const form::Matches&, const Expression&);
  Item bindForm(const form::And&, const Expression&);
  Item bindForm(const form::Or&, const Expression&);
  Item bindForm(const form::Not&, const Expression&);
  Item bindForm(const form::IsNull&, const Expression&);
  Item bindForm(const form::In&, const Expression&);
  Item bindForm(const form::Choose&, const Expression&);
  Item bindForm(const form::Switch&, const Expression&);
  Item bindForm(const form::Tuple&, const Expression&);
  Item bindForm(const form::Bag&, const Expression&);
  Item bindForm(const form::Map&, const Expression&);
  Item bindForm(const form::MapLiteral&, const Expression&);
  Item logic(Operation operation, const Expression& expression);
  Item call(const std::string& function, const std::vector<Item>& items, const Span& span);

  Environment& environment_;
  Type row_;
  const Scope* outer_ = nullptr;
  std::vector<NestedAlias> aliases_;
  size_t visibleAliases_ = 0;          // of the outer scope's
  std::map<size_t, Item> boundAgain_;  // likewise
  size_t depth_ = 0;
};

// The position of the field that a name or `$n` means. Throws unless there is exactly one.
size_t fieldIndex(const Type& tuple, const Expression& field);

// A cast as the script wrote it. Throws if Pig has no such cast.
ExprPtr checkedCast(ExprPtr value, const Type& type, const Span& span);

}  // namespace drover::pig
