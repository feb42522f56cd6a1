#include "scheduler/planning/node.h"

#include "views/partition.h"

namespace drover {

std::string GraphNode::name() const { return partitionName(view->name, key); }

std::optional<int64_t> GraphNode::periodEnd(const Calendar& calendar) const {
  const auto period = view->shortestPeriod();
  if (!period) return std::nullopt;
  const ParameterType type = view->parameters[*period].type;
  return calendar.endOf(type, *parseOrdinal(type, valuesOf(key)[*period]));
}

void GraphNode::takeRecord(Record published) {
  record = std::move(published);
  folder = Folder::Intact;
  invalidatedAt = 0;
  dropped = restamped = false;
  failure.reset();
  inspection.reset();
  obstacle.clear();
}

std::string GraphNode::packInputs() const {
  Packer packer;
  packer.bytes.reserve(record ? record->inputs.size() : 0);
  for (const Edge& edge : needs) {
    const GraphNode& input = *edge.node;
    if (edge.kind != Edge::Kind::Expired && input.verdict.hasData) {
      packer(Input{edge.name(), input.view->name, input.key, input.verdict.result});
    }
  }
  for (const auto& [watch, kind] : files) {
    if (watch->hasFiles()) packer(Input{{}, {}, watch->location, watch->snapshot.hash});
  }
  return std::move(packer.bytes);
}

Digest GraphNode::attempt() const { return hashOf(fingerprint(), packInputs()); }

}  // namespace drover
