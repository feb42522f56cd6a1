// A view's `exports`: where its published partitions are sent.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "views/project.h"

namespace drover {

struct Export {
  enum class Kind : uint8_t { Postgres, Sqlite, Csv, Json, Shell };

  std::string name;
  Kind kind = Kind::Shell;
  Template target;             // a connection string or a path; for a shell command, its text as it is
  std::string table;           // of a database
  std::optional<Kind> format;  // of the file that a shell command gets in place of the published data
  bool verbatim = false;       // CSV text that a spreadsheet would run as a formula is left as it is
  std::vector<std::pair<std::string, Template>> environment;  // a shell command's: the vars that it names, and `env`
  bool applies = true;                                        // in the project's chosen environment
  unsigned retries = 0;
  std::optional<double> timeout;  // in seconds
  Span span;

  bool writesFiles() const { return kind == Kind::Csv || kind == Kind::Json; }
};

std::vector<Export> readExports(const View& view, const Project& project);  // throws for a mistake

}  // namespace drover
