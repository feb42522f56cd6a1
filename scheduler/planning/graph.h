// The partitions that one command concerns, with all that they need, as the definitions, the records and the disk
// have them at one moment.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "scheduler/exports/ledger.h"
#include "scheduler/planning/fingerprint_cache.h"
#include "scheduler/planning/inventory.h"
#include "scheduler/scheduler.h"

namespace drover {

class Graph {
 public:
  Graph(std::shared_ptr<const Project> project, Store& store, int64_t now);  // `now` in seconds

  // Adds the selected partitions and all that they need, and looks at their files. Throws for a cycle.
  void expand(const std::vector<Selection>& selections, const Request& request);
  void assessAll(bool retryFailures);  // a partition whose script has a mistake counts as failed
  void requireNoMistakes() const;

  // These partitions, by name, were run a moment ago: `assessAll` gives them these verdicts.
  void keepVerdicts(std::map<std::string, Verdict> verdicts) { keptVerdicts_ = std::move(verdicts); }

  // For a script that could not be understood without data. Whether it now is, and reads nothing that the graph lacks.
  bool inspectAgain(GraphNode& node);

  std::vector<Diagnostic> mistakesOfViews();  // from one partition of each, made up if need be

  const std::vector<GraphNode*>& nodes() const { return ordered_; }  // each after those that it needs
  std::vector<GraphNode*> nodesByName() const;
  PartitionStatus statusOf(const GraphNode& node) const;

  // Stores what makes the next look quicker: new stamps, and fingerprints whose checksum turned out the same.
  void remember();

  // The views that a view's script reads without listing them, as far as one partition shows.
  std::vector<const View*> unlistedViews(const View& view);

  const Project& project() const { return *project_; }
  int64_t now() const { return now_; }
  Store& store() { return store_; }
  Inventory& inventory() { return inventory_; }
  Inspector& inspector() { return inspector_; }
  Watches& watches() { return watches_; }
  ExportLedger& exports() { return exports_; }
  Shelf& shelfOf(const GraphNode& node) const { return *inventory_.shelves()[node.view->index]; }
  PartitionId idOf(const GraphNode& node) const { return {shelfOf(node).stored, node.key}; }

 private:
  GraphNode& want(GraphNode& node);
  void select(const Selection& selection, const Request& request);
  void resolve(GraphNode& node);
  void inspect(GraphNode& node, const Values& values);
  Inspection inspectAfresh(const View& view, const Values& values);
  void addEdges(GraphNode& node, const Dependency::Target& target, const Dependency* dependency, const Values& values);
  void addEdge(GraphNode& node, GraphNode& input, const Dependency* dependency, Edge::Kind kind);
  void addPath(GraphNode& node, const std::string& path);
  std::vector<Selection> partitionsAt(const std::string& path);
  void sort();
  std::string noteMistake(const Error& error);  // gives it in one line

  std::shared_ptr<const Project> project_;
  Store& store_;
  int64_t now_;
  Watches watches_;
  Inspector inspector_;
  FingerprintCache fingerprints_;
  Inventory inventory_;
  mutable ExportLedger exports_{*project_, store_};  // it reads a view's records when first asked
  std::vector<GraphNode*> ordered_;
  std::optional<std::multimap<std::string, const View*, std::less<>>> sourcesByStart_;
  std::map<const View*, std::pair<size_t, Inspection>> mistakes_;  // how many in a row, and the last
  std::map<std::string, Diagnostic> diagnostics_;                  // by their places
  std::map<std::string, Verdict> keptVerdicts_;
};

Selection selectionOfValues(const View& view, const PartialValues& values);

}  // namespace drover
