#include "scheduler/publishing/publisher.h"

#include <fmt/format.h>

#include <set>

namespace drover {

static void members(HistoryEntry& e, auto& visit) {
  visit(e.view, e.key, e.event, e.reason, e.runId, e.startedAt, e.seconds, e.rows, e.log);
}
static void members(Publication& p, auto& visit) {
  visit(p.kind, p.id.stored, p.id.key, p.staged, p.record, p.texts, p.history, p.marksSeen);
}

namespace {

namespace fs = std::filesystem;
using Kind = Publication::Kind;

bool removes(const Publication& publication) { return publication.kind >= Kind::Remove; }

std::string generationOf(const Publication& publication) { return publication.staged.filename(); }

void noteFailure(PublicationSet& set, const auto& action) {
  if (set.error) return;
  try {
    action();
  } catch (const Error& error) {
    set.error = error;
  } catch (const fs::filesystem_error& error) {
    set.error =
        Error(Fault::Environment, fmt::format("cannot write {}: {}", error.path1().string(), error.code().message()));
  }
}

// Staged paths are stored from the warehouse on, so that a project that was moved still recovers.
std::string packIntent(const std::vector<PublicationSet>& sets, const Path& warehouse) {
  std::vector<std::vector<Publication>> intended;
  for (const auto& set : sets) {
    if (set.error) continue;
    for (auto& each : intended.emplace_back(set.publications)) each.staged = each.staged.lexically_relative(warehouse);
  }
  return pack(intended);
}

std::vector<PublicationSet> unpackIntent(std::string_view packed, const Path& warehouse) {
  std::vector<PublicationSet> sets;
  for (auto& publications : unpack<std::vector<std::vector<Publication>>>(packed)) {
    for (auto& each : publications) each.staged = warehouse / each.staged;
    sets.push_back({std::move(publications)});
  }
  return sets;
}

}  // namespace

Publisher::Publisher(const Project& project, Store& store, Patience patience)
    : project_(project), warehouse_(project.settings.warehouse), store_(store), patience_(std::move(patience)) {}

Path Publisher::stage() {
  const std::scoped_lock lock(stagingMutex_);
  if (!staging_) staging_.emplace(warehouse_);
  return staging_->newPath();
}

Path Publisher::target(const Publication& publication) const {
  const Path view = warehouse_ / viewNameIn(publication.id.stored);
  return publication.record.folder.empty() ? view : view / publication.record.folder;
}

void Publisher::recover() {
  const Lock swaps = lockForReading();
  Staging::removeAbandoned(warehouse_);
}

// Whoever publishes holds the lock from intent to record, so an intent that is seen under it is a dead command's.
Lock Publisher::lockForReading() {
  for (;;) {
    Lock swaps = lockSwaps(project_.settings.state, Lock::Mode::Shared, patience_);
    if (store_.intents().empty()) return swaps;
    swaps = {};
    swaps = lockSwaps(project_.settings.state, Lock::Mode::Exclusive, patience_);
    completeIntents();
  }
}

void Publisher::completeIntents() {
  for (const auto& [id, packed] : store_.intents()) {
    auto sets = unpackIntent(packed, warehouse_);
    complete(id, sets);
  }
}

void Publisher::ready(PublicationSet& set) {
  for (auto& publication : set.publications) {
    const Path folder = target(publication);
    if (publication.kind == Kind::Build && isPresent(folder)) {
      const auto old = store_.record(publication.id);
      if (isForeign(folder, old ? &*old : nullptr)) {
        throw Error(Fault::Data, project_.shortPath(folder) + " holds files that drover did not write");
      }
    }
    if (removes(publication)) {
      publication.staged = stage();
    } else {
      writeMarker(publication.staged, generationOf(publication));
      fs::create_directories(folder.parent_path());
    }
  }
}

void Publisher::publish(std::vector<PublicationSet>& sets) {
  Lock swaps;
  PublicationSet all;
  noteFailure(all, [&] {
    fs::create_directories(versionFolder(""));
    std::vector<Path> staged;
    for (auto& set : sets) {
      noteFailure(set, [&] { ready(set); });
      for (const auto& each : set.publications) {
        if (!set.error && !removes(each)) staged.push_back(each.staged);
      }
    }
    syncTrees(staged);  // which may take long, so readers go on until here
    swaps = lockSwaps(project_.settings.state, Lock::Mode::Exclusive, patience_);
    completeIntents();

    auto transaction = store_.write();
    const int64_t intent = store_.addIntent(packIntent(sets, warehouse_));
    try {
      transaction.commit();
      complete(intent, sets);
    } catch (...) {
      if (staging_) staging_->keep();
      throw;
    }
  });
  swaps = {};
  for (auto& set : sets) {
    if (!set.error) set.error = all.error;
  }
  std::error_code ignored;
  for (const auto& folder : std::exchange(discarded_, {})) fs::remove_all(folder, ignored);
}

void Publisher::publishAll(std::vector<Publication> publications) {
  if (publications.empty()) return;
  std::vector<PublicationSet> sets(1);
  sets[0].publications = std::move(publications);
  publish(sets);
  if (sets[0].error) throw Error(*sets[0].error);
}

// Any step may have been done before: the marker tells which folder is the new one.
void Publisher::swap(const Publication& publication) const {
  const Path published = target(publication), version = versionFolder(generationOf(publication));
  const Path& staged = publication.staged;
  if (removes(publication)) {
    if (isPresent(published) && !isPresent(staged)) moveFolder(published, staged);
    return;
  }
  if (hasMarker(staged, generationOf(publication))) {
    if (!isPresent(published)) return moveFolder(staged, published);
    if (!exchangeFolders(staged, published)) {
      moveFolder(published, version);
      try {
        moveFolder(staged, published);
      } catch (const Error&) {
        moveFolder(version, published);
        throw;
      }
    }
  } else if (!hasMarker(published, generationOf(publication))) {
    if (!isPresent(published) && isPresent(version)) moveFolder(version, published);
    throw Error(Fault::Environment, "the staged data is gone");
  }
}

void Publisher::complete(int64_t intent, std::vector<PublicationSet>& sets) {
  std::vector<Publication*> swapped;
  std::set<Path> changed{versionFolder(""), warehouse_ / ".drover"};
  for (auto& set : sets) {
    for (auto& publication : set.publications) {
      noteFailure(set, [&] { swap(publication); });
      if (set.error) break;
      swapped.push_back(&publication);
      if (isPresent(publication.staged)) {
        changed.insert(publication.staged.parent_path());
        if (!removes(publication)) moveFolder(publication.staged, versionFolder(generationOf(publication)));
      }
      for (Path above = target(publication); above != warehouse_;) {
        above = above.parent_path();
        if (!changed.contains(above) && isPresent(above)) changed.insert(above);
      }
    }
  }
  syncFolders({changed.begin(), changed.end()});

  auto transaction = store_.write();
  for (Publication* publication : swapped) record(*publication);
  store_.removeIntent(intent);
  transaction.commit();
}

void Publisher::record(Publication& publication) {
  if (removes(publication)) {
    for (const auto& version : store_.versions(publication.id)) discard(versionFolder(version.folder));
    discarded_.push_back(publication.staged);
    store_.forget(publication.id);
    if (publication.kind == Kind::Drop) store_.putMark(publication.id, {Mark::Kind::Dropped, nowInMillis()});
    std::error_code notEmpty;
    for (Path above = target(publication).parent_path();
         above != warehouse_ && !fs::is_symlink(above) && fs::remove(above, notEmpty);) {
      above = above.parent_path();
    }
    store_.addHistory(publication.history, project_.settings.keepLogs);
  } else {
    keepVersion(publication);
    // Moving the folder changed its stamp. If more than that has changed, the next look finds it.
    Snapshot published = takeSnapshot(target(publication), publication.record.files, Sight::Data);
    if (published.hash == publication.record.files.hash) publication.record.files = std::move(published);
    recordOnly(publication);
  }
}

void Publisher::recordOnly(const Publication& publication) {
  for (const auto& text : publication.texts) store_.putText(text);
  store_.putRecord(publication.id, publication.record);
  store_.clearMarks(publication.id, publication.marksSeen);
  store_.addHistory(publication.history, project_.settings.keepLogs);
}

void Publisher::keepVersion(const Publication& publication) {
  const bool displaced = isPresent(versionFolder(generationOf(publication)));
  if (!displaced && publication.kind != Kind::Restore) return;
  auto versions = store_.versions(publication.id);
  const auto remove = [&](std::vector<Version>::iterator version) {
    discard(versionFolder(version->folder));
    store_.removeVersion(publication.id, version->position);
    versions.erase(version);
  };
  if (publication.kind == Kind::Restore && !versions.empty()) remove(versions.begin());
  if (!displaced) return;

  Version version{1, generationOf(publication), store_.record(publication.id).value_or(Record())};
  if (publication.kind == Kind::Restore) {
    version.position = std::min<int64_t>(versions.empty() ? 0 : versions.back().position, 0) - 1;
    versions.push_back(version);
  } else {
    if (!versions.empty()) version.position = std::max<int64_t>(versions.front().position, 0) + 1;
    versions.insert(versions.begin(), version);
  }
  store_.putVersion(publication.id, version);
  while (versions.size() > project_.settings.keepVersions) remove(versions.end() - 1);
}

// Moved first, so that a version is never half there, and that a crash leaves it where it is cleaned up.
void Publisher::discard(const Path& folder) {
  if (isPresent(folder)) moveFolder(folder, discarded_.emplace_back(stage()));
}

}  // namespace drover
