// What a script defines and needs, as data: for `drover check`, the editor and lineage.
#pragma once

#include <string>
#include <vector>

#include "diagnostics/error.h"
#include "engine/plan/node.h"

namespace drover {

struct PigOutline {
  struct Alias {
    std::string name;
    Span span;
    Type row;  // with its fields' names; open if the relation has no schema
    NodePtr node;
  };
  struct Store {
    std::string location;  // as written; a table's name for HCatStorer
    StorageCall call;
    Type row;
    NodePtr node;
    Span span;
  };

  std::vector<Diagnostic> errors;
  std::vector<Diagnostic> warnings;     // mistakes in relations that nothing uses, which Pig tolerates
  std::vector<std::string> parameters;  // that have no value; a stand-in took their place
  std::vector<Alias> aliases;           // in order of definition; those that a mistake hides are left out
  std::vector<Store> stores;
};

// A few rows of one relation.
struct Illustration {
  std::string alias;
  Type row;
  std::vector<std::vector<std::string>> rows;  // as DUMP prints each field
};

}  // namespace drover
