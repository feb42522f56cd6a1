#include "scheduler/planning/watch.h"

#include "engine/storage/locations.h"
#include "system/parallel.h"
#include "system/paths.h"

namespace drover {
namespace {

std::string cacheKey(const Watch& watch) { return (watch.sight == Sight::Code ? "code " : "data ") + watch.location; }

}  // namespace

void Watch::look(const File& root, bool matchesAreKnown) {
  looked = true;
  try {
    Snapshot fresh;
    if (isGlob(location)) {
      const Path pattern = Path(root.name()) / location;
      if (!matchesAreKnown) matches = expandGlob(pattern);
      if (!isHidden(pattern.filename().native(), sight)) {
        std::erase_if(matches, [&](const Path& match) { return isHidden(match.filename().native(), sight); });
      }
      fresh = takeSnapshot(normalPath(Path(root.name()) / fixedStart(location)), matches, snapshot, sight);
    } else if (isCurrent(snapshot, location, root.descriptor())) {
      return;
    } else {
      fresh = takeSnapshot(location, snapshot, sight, root.descriptor());
    }
    changed = changed || fresh.entries != snapshot.entries;
    snapshot = std::move(fresh);
  } catch (const Error& failure) {
    error = failure.what();
  }
}

std::vector<Path> Watch::files(const Path& root) const {
  const Path base = normalPath(root / fixedStart(location));
  std::vector<Path> all;
  for (const auto& name : snapshot.fileNames()) all.push_back(name.empty() ? base : base / name);
  return all;
}

Watches::Watches(const Path& root, Store& store) : root_(File::open(root, O_PATH)), store_(store) {}

Watch& Watches::at(const std::string& location, Sight sight) {
  const auto [entry, added] = watches_.try_emplace({location, sight}, location, sight);
  if (added) entry->second.snapshot = store_.snapshot(cacheKey(entry->second));
  return entry->second;
}

Digest Watches::hashOfCode(const std::string& location) {
  Watch& watch = at(location, Sight::Code);
  if (!watch.looked) watch.look(root_);
  return watch.error.empty() ? watch.snapshot.hash : Digest();
}

void Watches::lookAtAll(unsigned threads) {
  std::vector<Watch*> due;
  for (auto& [key, watch] : watches_) {
    if (!watch.looked) due.push_back(&watch);
  }
  parallelFor(due.size(), threads, [&](size_t i) { due[i]->look(root_, !due[i]->matches.empty()); });
}

bool Watches::anyChanged() const { return std::ranges::any_of(watches_ | std::views::values, &Watch::changed); }

void Watches::save() {
  for (auto& [key, watch] : watches_) {
    if (std::exchange(watch.changed, false)) store_.putSnapshot(cacheKey(watch), watch.snapshot);
  }
}

}  // namespace drover
