#include "engine/pig/run/stores.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <list>
#include <numeric>

namespace drover::pig {
namespace {

namespace fs = std::filesystem;

using Job = std::vector<const PendingStore*>;

// A hidden folder on the target's file system. What is left in it goes with it.
class Staging {
 public:
  explicit Staging(const PendingStore& store) : store_(store), hidden_(existingAncestor(store.folder), ".drover-") {
    fs::create_directory(folder());
  }

  Path folder() const { return hidden_.path() / "new"; }
  const Path& target() const { return store_.folder; }

  void publish() const {
    checkFolderIsFree(store_);
    fs::create_directories(target().parent_path());
    if (!fs::exists(fs::symlink_status(target()))) return fs::rename(folder(), target());
    if (renameat2(AT_FDCWD, folder().c_str(), AT_FDCWD, target().c_str(), RENAME_EXCHANGE) == 0) return;
    fs::rename(target(), hidden_.path() / "old");  // not every file system can exchange
    fs::rename(folder(), target());
  }

 private:
  static Path existingAncestor(const Path& path) {
    Path ancestor = path.parent_path();
    while (!fs::exists(ancestor)) ancestor = ancestor.parent_path();
    return ancestor;
  }

  const PendingStore& store_;
  TemporaryFolder hidden_;
};

std::vector<Job> splitIntoJobs(const std::vector<PendingStore>& stores) {
  std::vector<size_t> leaders(stores.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leaderOf = [&](size_t store) {
    while (leaders[store] != store) store = leaders[store] = leaders[leaders[store]];
    return store;
  };
  const auto unite = [&](size_t a, size_t b) {
    leaders[std::max(leaderOf(a), leaderOf(b))] = std::min(leaderOf(a), leaderOf(b));
  };
  std::map<size_t, size_t> firstReaders;
  for (size_t i = 0; i < stores.size(); ++i) {
    for (const size_t load : stores[i].relation.ancestry.loads) unite(i, firstReaders.emplace(load, i).first->second);
    // A folder must be published before those inside it.
    for (size_t k = 0; k < i; ++k) {
      if (!stores[i].folder.empty() && stores[k].folder.native().starts_with(stores[i].folder.native() + "/"))
        unite(i, k);
    }
  }
  std::vector<Job> jobs(stores.size());
  for (size_t i = 0; i < stores.size(); ++i) jobs[leaderOf(i)].push_back(&stores[i]);
  std::erase_if(jobs, [](const Job& job) { return job.empty(); });
  return jobs;
}

void runJob(Job job, Backend& backend, Context& context) {
  // Finishing a table's sink publishes it, so assertions go first.
  std::ranges::stable_partition(job, [](const PendingStore* store) { return !store->storer && !store->destination; });
  const PendingStore* current = job.front();
  try {
    std::list<Staging> stagings;
    std::vector<Output> outputs;
    for (const auto* store : job) {
      current = store;
      const NodePtr& node = store->relation.node;
      Output& output = outputs.emplace_back(node, nullptr, store->span);
      if (!store->destination && !store->storer) continue;
      StoreRequest request{{}, store->location, store->relation.row, node->ordered};
      if (!store->destination && !store->isRemote()) request.folder = stagings.emplace_back(*store).folder();
      if (backend.writesFolders()) {
        output.folder = FolderOutput{store->call, request, store->destination.get()};
      } else {
        output.sink = store->destination ? store->destination->open(node->ordered) : store->storer->open(request);
      }
    }
    backend.run(outputs, context);
    context.checkCancelled();
    stagings.sort([](const Staging& a, const Staging& b) { return a.target() < b.target(); });
    for (const auto& staging : stagings) staging.publish();
  } catch (Error& error) {
    if (error.fault() != Fault::Cancelled) error.locate(current->span);
    throw;
  } catch (const fs::filesystem_error& error) {
    throw Error(Fault::Environment,
                fmt::format("cannot store into {}: {}", error.path1().string(), error.code().message()), current->span);
  }
}

}  // namespace

void checkFolderIsFree(const PendingStore& store) {
  std::error_code ignored;
  if (store.storer->overwrites() || !fs::exists(fs::symlink_status(store.folder, ignored))) return;
  throw Error(Fault::Definition, fmt::format("the output '{}' already exists", store.location), store.span,
              fmt::format("to replace it, put `rmf {}` before the STORE", store.location));
}

void runStores(const std::vector<PendingStore>& stores, bool stopsOnFailure, Backend& backend, Context& context,
               StoreTally& tally) {
  std::vector<Diagnostic> failures;
  Fault fault = Fault::Data;
  for (const auto& job : splitIntoJobs(stores)) {
    try {
      runJob(job, backend, context);
      tally.done +=
          std::ranges::count_if(job, [](const PendingStore* store) { return store->storer || store->destination; });
    } catch (const Error& error) {
      tally.failed += job.size();
      if (stopsOnFailure || error.fault() == Fault::Cancelled) throw;
      if (failures.empty()) fault = error.fault();
      failures.insert(failures.end(), error.diagnostics().begin(), error.diagnostics().end());
    }
  }
  if (!failures.empty()) throw Error(fault, std::move(failures));
}

}  // namespace drover::pig
