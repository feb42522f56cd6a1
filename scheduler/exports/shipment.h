// One export of one partition, as a worker process gets it.
#pragma once

#include <map>
#include <string>

#include "engine/tables/catalog.h"
#include "views/exports.h"

namespace drover {

struct Shipment {
  Export::Kind kind = Export::Kind::Shell;
  std::string target;  // a connection string, an absolute path or a command
  std::string table;
  std::optional<Export::Kind> format;
  bool verbatim = false;
  std::map<std::string, std::string> environment;
  Table data;                                             // with its one partition
  std::vector<std::pair<std::string, std::string>> keys;  // the parameters and their values: they mark its rows
};

void members(Shipment& s, auto& visit) {
  visit(s.kind, s.target, s.table, s.format, s.verbatim, s.environment, s.data, s.keys);
}

}  // namespace drover
