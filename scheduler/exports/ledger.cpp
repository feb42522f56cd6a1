#include "scheduler/exports/ledger.h"

namespace drover {
namespace {

using State = ExportStatus::State;

// A secret counts by its name.
void packTemplate(Packer& packer, const Template& text) {
  for (const Piece& p : text.pieces) packer(p.kind, p.text, p.parameter, p.shift, p.edge, p.edgeShift);
}

}  // namespace

std::vector<ExportLedger::Account>& ExportLedger::accountsOf(const View& view) {
  const auto [entry, isNew] = accounts_.try_emplace(&view);
  for (Export& definition : isNew ? readExports(view, project_) : std::vector<Export>()) {
    auto records = store_.exports(storedName(view), definition.name);
    entry->second.push_back({std::move(definition), std::move(records)});
  }
  return entry->second;
}

std::vector<ExportStatus> ExportLedger::statusesOf(const GraphNode& node) {
  std::vector<ExportStatus> statuses;
  for (const Account& account : accountsOf(*node.view)) statuses.push_back(statusOf(account, node));
  return statuses;
}

ExportStatus ExportLedger::statusOf(const Account& account, const GraphNode& node) {
  const std::string& name = account.definition.name;
  const Verdict& verdict = node.verdict;
  if (!account.definition.applies) return {name, State::Withheld, "its `environments` do not list this one"};
  if (!verdict.hasData || verdict.status == Status::Stale) return {name, State::Waiting, "there is no current result"};
  if (verdict.incomplete) return {name, State::Withheld, "the result is incomplete"};
  const auto found = account.records.find(node.key);
  if (found == account.records.end() || found->second.content != contentOf(account.definition, node)) {
    return {name, State::Pending};
  }
  return {name, found->second.failure.empty() ? State::Exported : State::Failed, found->second.failure};
}

Digest ExportLedger::contentOf(const Export& definition, const GraphNode& node) {
  Packer packer;
  packer(node.verdict.result, definition.kind, definition.table, definition.format, definition.verbatim);
  packTemplate(packer, definition.target);
  for (const auto& [name, value] : definition.environment) {
    packer(name);
    packTemplate(packer, value);
  }
  return hashBytes(packer.bytes);
}

}  // namespace drover
