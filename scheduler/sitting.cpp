#include "scheduler/sitting.h"

namespace drover {
namespace {

const Path& stateOfValid(const Project& project) {
  project.requireValid();
  return project.settings.state;
}

}  // namespace

Sitting::Sitting(const std::shared_ptr<const Project>& project, Store::Mode mode, int64_t now, const Patience& patience)
    : store(stateOfValid(*project), mode), publisher(*project, store, patience), graph(project, store, now) {}

void Sitting::look(const std::vector<Selection>& selections, const Request& request, bool retryFailures) {
  const Lock swaps = store.isOnDisk() ? publisher.lockForReading() : Lock();
  graph.expand(selections, request);
  graph.assessAll(retryFailures);
}

}  // namespace drover
