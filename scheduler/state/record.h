// What is remembered of a published partition. The packed form of these structs is a stored format: see
// docs/scheduler.md before changing a `members` function.
#pragma once

#include <string>
#include <vector>

#include "scheduler/state/snapshot.h"
#include "schema/table_layout.h"

namespace drover {

// The checksum of a definition, in the parts that a reason tells apart.
struct Definition {
  Digest script;    // its tokens after substitution, and the code that it calls
  Digest settings;  // `configureWith` and the time zone
  Digest layout;    // declared fields and formats

  bool operator==(const Definition&) const = default;
};

// What a script touches besides its listed dependencies. Paths start at the project root where they can.
struct Reads {
  std::vector<std::string> paths;
  std::vector<std::string> tables;
  std::vector<std::pair<std::string, Digest>> sources;  // imports and functions, with their bytes' hashes
  std::vector<std::string> opened;                      // further files that the engine reported after the run
  std::vector<std::string> written;

  std::string packed() const;  // empty if all are, as is usual
  static Reads from(std::string_view packed);
};

// What inspecting a script found.
struct Fingerprint {
  Digest recipe;  // of the raw text behind it. While that and `sources` are the same, so is the rest.
  Definition definition;
  std::string reads;

  bool operator==(const Fingerprint&) const = default;
};

// A partition or a file that a result was made from.
struct Input {
  std::string_view dependency;
  std::string_view view;  // empty for a file
  std::string_view key;   // or a file's location
  Digest hash;
};

std::vector<Input> unpackInputs(std::string_view packed);

struct Record {
  Fingerprint fingerprint;
  std::string inputs;  // packed one after another
  Digest result;
  Digest layout;  // as written; it and the script are among the store's texts
  Digest script;
  std::string folder;  // inside the view's
  Snapshot files;
  int64_t builtAt = 0;
  int64_t rows = -1;
  bool incomplete = false;
  bool disturbed = false;  // an input changed during the run
  bool adopted = false;
  bool rolledBack = false;
};

void members(Definition& d, auto& visit) { visit(d.script, d.settings, d.layout); }
void members(Reads& r, auto& visit) { visit(r.paths, r.tables, r.sources, r.opened, r.written); }
void members(Fingerprint& f, auto& visit) { visit(f.recipe, f.definition, f.reads); }
void members(Input& i, auto& visit) { visit(i.dependency, i.view, i.key, i.hash); }
void members(Record& r, auto& visit) {
  visit(r.fingerprint, r.inputs, r.result, r.layout, r.script, r.folder, r.files, r.builtAt, r.rows, r.incomplete,
        r.disturbed, r.adopted, r.rolledBack);
}

// Descriptions are no part of the data, so a packed layout has none.
std::string packLayout(const TableLayout& layout);
TableLayout unpackLayout(std::string_view packed);

// The result of data that is known by its bytes alone.
Digest resultOfFiles(const Snapshot& files, Digest layout);

}  // namespace drover
