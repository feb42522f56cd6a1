// Replaces published folders so that each is wholly old or wholly new, whenever the process or the machine stops.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scheduler/publishing/folders.h"
#include "scheduler/state/store.h"
#include "views/project.h"

namespace drover {

// One partition's change. Its packed form is stored as the intent.
struct Publication {
  enum class Kind : uint8_t {
    Build,      // refused if the folder is foreign
    Overwrite,  // the user asked for these very files
    Restore,    // they are those of the latest earlier version
    Remove,     // with its earlier versions
    Drop,       // and marked so that it is not built again
  };

  Kind kind = Kind::Build;
  PartitionId id;
  Path staged;                     // from Publisher::stage, filled; none for a removal
  Record record;                   // for a removal, only its `folder`
  std::vector<std::string> texts;  // that the record refers to
  HistoryEntry history;
  int64_t marksSeen = INT64_MAX;  // an invalidation after this one stays
};

// One run's outputs. If one cannot be published, those after it are not.
struct PublicationSet {
  std::vector<Publication> publications;
  std::optional<Error> error;
};

class Publisher {
 public:
  Publisher(const Project& project, Store& store, Patience patience = {});

  // Completes what a command that died had begun, and removes what it had staged.
  void recover();

  // While this lock is held, folders and records agree and stay as they are.
  Lock lockForReading();

  Path stage();  // a path for new data that does not exist yet; safe on any thread

  // All sets share the syncs and commits. Afterwards a set has its error, or its records as they were stored.
  void publish(std::vector<PublicationSet>& sets);

  // As one set, whose error is thrown.
  void publishAll(std::vector<Publication> publications);

  void recordOnly(const Publication& publication);  // of data that is in its place; inside a transaction

  Path versionFolder(const std::string& name) const { return warehouse_ / ".drover/versions" / name; }

 private:
  Path target(const Publication& publication) const;
  void ready(PublicationSet& set);
  void completeIntents();
  void complete(int64_t intent, std::vector<PublicationSet>& sets);
  void swap(const Publication& publication) const;
  void record(Publication& publication);
  void keepVersion(const Publication& publication);
  void discard(const Path& folder);

  const Project& project_;
  Path warehouse_;
  Store& store_;
  Patience patience_;
  std::mutex stagingMutex_;
  std::optional<Staging> staging_;
  std::vector<Path> discarded_;
};

}  // namespace drover
