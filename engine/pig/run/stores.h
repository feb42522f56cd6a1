// The STOREs and ASSERTs that wait to run together, and how their folders appear whole or not at all.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/pig/bind/environment.h"
#include "engine/plan/backend.h"
#include "engine/tables/destinations.h"

namespace drover::pig {

struct PendingStore {
  Relation relation;
  Span span;
  StorageCall call;
  std::string location;  // as written
  Path folder;           // empty for a table and for an ASSERT
  std::string table;
  std::shared_ptr<Storer> storer;
  std::shared_ptr<Destination> destination;  // which then takes the storer's place

  bool isRemote() const { return !folder.empty() && folder.is_relative(); }  // such as hdfs://..
};

struct StoreTally {
  size_t done = 0;
  size_t failed = 0;
};

// Stores that share a LOAD are one job, and fail together. Unless `stopsOnFailure`, the other jobs still run before the
// error is thrown.
void runStores(const std::vector<PendingStore>& stores, bool stopsOnFailure, Backend& backend, Context& context,
               StoreTally& tally);

// Throws if the store's folder is taken, and it may not overwrite.
void checkFolderIsFree(const PendingStore& store);

}  // namespace drover::pig
