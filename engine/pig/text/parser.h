// From a script's text to its statements: parameters, imports and macros are expanded on the way.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/pig/text/parameters.h"
#include "engine/pig/text/syntax.h"
#include "system/file.h"

namespace drover::pig {

struct Macro {
  std::vector<std::string> parameters;
  std::vector<std::string> results;
  Span body;
  size_t calls = 0;
};

// What scripts that share their aliases also share.
struct Macros {
  std::map<std::string, Macro> defined;
  std::set<Path> imported;
};

struct Script {
  std::vector<Statement> statements;
  std::vector<Diagnostic> errors;  // a statement with one is left out, or is Unreadable
  std::vector<Parameters::Undefined> undefined;
  std::string tokens;  // without comments and spacing
};

// IMPORT looks in each of `folders`, and then beside the file that imports.
Script parseScript(const std::shared_ptr<const SourceText>& source, Parameters& parameters, Macros& macros,
                   const std::vector<Path>& folders);

// The first of `folders` that holds `name`, with that name; empty if none does.
Path findFile(std::string_view name, const std::vector<Path>& folders);

}  // namespace drover::pig
