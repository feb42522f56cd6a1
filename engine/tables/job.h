// What Pig and SQL jobs have in common: their surroundings, what they say before they run, and what they report after.
#pragma once

#include <string>
#include <vector>

#include "diagnostics/source.h"
#include "engine/runtime/context.h"
#include "engine/storage/row_digest.h"
#include "engine/tables/catalog.h"

namespace drover {

// A view's partition that the job must write.
struct JobOutput {
  Path folder;           // absolute; the job creates it. A STORE to this path writes it.
  std::string table;     // so does HCatStorer to this name
  TableLayout declared;  // the rows are converted to these fields and written in this format, as far as it says
  std::vector<TableField> partitionFields;  // with the values below; the rows may carry them, the files do not
  std::vector<std::string> partitionValues;
};

struct JobSetup {
  Settings settings;
  Observer observer;
  std::string engine = "local";  // or "spark"
  Catalog* catalog = nullptr;    // null outside a project
  std::vector<JobOutput> outputs;
  TableEditor* editor = nullptr;  // null in a view's job, which writes its outputs only
};

struct Mention {
  std::string name;
  Span span;
};

// What a script would do. Finding it out reads no rows and changes nothing.
struct ScriptFacts {
  std::string tokens;              // after substitution and imports, without comments and spacing: for the checksum
  std::vector<Path> sourceFiles;   // imports, parameter files, users' functions, shipped files
  std::vector<Mention> pathsRead;  // each one file, folder or glob, absolute; not those that the script stores first
  std::vector<Mention> tablesRead;
  std::vector<Mention> pathsWritten;  // stored, moved or deleted; absolute
  std::vector<Mention> tablesWritten;
  std::vector<TableLayout> outputs;  // for each JobOutput, as it would be written
};

struct OutputReport {
  bool written = false;
  TableLayout layout;
  RowDigest digest;
};

struct JobReport {
  std::vector<OutputReport> outputs;  // for each JobOutput
  std::vector<Path> filesRead;
};

}  // namespace drover
