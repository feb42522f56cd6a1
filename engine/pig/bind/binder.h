// From relational operators to the typed plan.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "engine/pig/bind/scope.h"

namespace drover::pig {

// What binding needs from the world outside the script.
class Outside {
 public:
  struct Input {
    std::shared_ptr<Loader> loader;
    StorageCall call;
    std::string location;
    std::vector<Path> paths;
    std::string table;
    bool isUnsettled = false;  // see Ancestry
  };

  virtual ~Outside() = default;
  virtual Input open(const clause::Load& load) = 0;
  virtual std::shared_ptr<const RowProgram> program(const StreamCommand& command, const Type& row) = 0;
};

// Mistakes are recorded in the environment, and in the ancestry of the relation that comes back.
class Binder {
 public:
  Binder(Environment& environment, Outside& outside) : environment_(environment), outside_(outside) {}

  Relation bind(const Operator& written, const std::string& alias);
  Relation bind(const Operator::Input& input);
  std::vector<Relation> bind(const statement::Split& split);
  Relation bind(const statement::Assert& assertion, const Span& span);  // rows that fail the job if there are any

 private:
  using Inputs = std::vector<Relation>;

  Relation guarded(const std::string& alias, const Span& span, const std::function<void(Relation&)>& work);
  Relation apply(const Operator& written, const std::string& alias, const Inputs& inputs);
  void keepingRow(const Inputs& inputs, Relation& result, const std::function<Step(Scope&)>& makeStep);

  void bindClause(const clause::Alias&, const Inputs&, Relation&);
  void bindClause(const clause::Load&, const Inputs&, Relation&);
  void bindClause(const clause::Filter&, const Inputs&, Relation&);
  void bindClause(const clause::Otherwise&, const Inputs&, Relation&);
  void bindClause(const clause::Foreach&, const Inputs&, Relation&);
  void bindClause(const clause::Distinct&, const Inputs&, Relation&);
  void bindClause(const clause::Order&, const Inputs&, Relation&);
  void bindClause(const clause::Rank&, const Inputs&, Relation&);
  void bindClause(const clause::Limit&, const Inputs&, Relation&);
  void bindClause(const clause::Sample&, const Inputs&, Relation&);
  void bindClause(const clause::Stream&, const Inputs&, Relation&);
  void bindClause(const clause::Unreadable&, const Inputs&, Relation&);

  // In combining.cpp
  void bindClause(const clause::Group&, const Inputs&, Relation&);
  void bindClause(const clause::Join&, const Inputs&, Relation&);
  void bindClause(const clause::Cross&, const Inputs&, Relation&);
  void bindClause(const clause::Union&, const Inputs&, Relation&);
  void bindClause(const clause::Cube&, const Inputs&, Relation&);
  std::vector<std::vector<Item>> bindKeys(const std::vector<clause::Keys>& keys, const Inputs& inputs);

  Environment& environment_;
  Outside& outside_;
  size_t inlined_ = 0;
};

// A relation's fields, where its columns start at `first`.
std::vector<Item> itemsOf(const Relation& relation, size_t first = 0);

}  // namespace drover::pig
