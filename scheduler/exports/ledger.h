// How each partition's exports stand: what was last sent, against what is published now.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "scheduler/planning/node.h"
#include "views/exports.h"

namespace drover {

class ExportLedger {
 public:
  struct Account {
    Export definition;
    std::map<std::string, ExportRecord> records;  // by partition key
  };

  ExportLedger(const Project& project, Store& store) : project_(project), store_(store) {}

  std::vector<Account>& accountsOf(const View& view);
  std::vector<ExportStatus> statusesOf(const GraphNode& node);

  static ExportStatus statusOf(const Account& account, const GraphNode& node);
  static Digest contentOf(const Export& definition, const GraphNode& node);  // stands for its result and its target

 private:
  const Project& project_;
  Store& store_;
  std::map<const View*, std::vector<Account>> accounts_;
};

}  // namespace drover
