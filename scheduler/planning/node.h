// A partition with all that is known of it: its record, what is on disk, and what it reads.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scheduler/planning/inspector.h"
#include "scheduler/state/store.h"

namespace drover {

struct GraphNode;

struct Edge {
  enum class Kind : uint8_t {
    Required,  // named outright or declared: without its data there is a gap
    Matched,   // by a wildcard: it is read if it has data
    Expired,   // was read once, but lies before its view's `from` now
    Writer,    // the partition whose run writes this one
  };

  GraphNode* node = nullptr;
  const Dependency* dependency = nullptr;  // null if it is not listed
  Kind kind = Kind::Required;

  std::string_view name() const { return dependency ? dependency->name : std::string_view(); }
  bool isOptional() const { return dependency && dependency->optional; }
};

struct FileRead {
  enum class Kind : uint8_t { Loaded, Listed, Opened };  // by the script; under `inputs`; reported after a run

  const Watch* watch = nullptr;
  Kind kind = Kind::Loaded;
};

enum class Action : uint8_t {
  None,
  Run,
  Wait,  // for what it reads; then it is assessed again
};

struct Verdict {
  Status status = Status::Stale;
  Action action = Action::None;
  bool mightRun = false;
  bool hasData = false;  // that readers may use
  bool incomplete = false;
  bool blocks = false;  // its readers are not to run
  Digest result;
  std::string reason;
};

struct GraphNode {
  enum class Range : uint8_t { Inside, Before, Outside };  // of its view's declared values
  enum class Folder : uint8_t { Missing, Intact, Edited, Foreign, Unrecorded, Unreadable };

  const View* view = nullptr;
  std::string key;
  Range range = Range::Inside;

  // From the store.
  std::optional<Record> record;
  int64_t invalidatedAt = 0;
  bool dropped = false;
  std::unique_ptr<Mark> failure;  // or cancellation

  // From the request.
  bool wanted = false;
  bool selected = false;
  bool named = false;
  bool forced = false;
  bool paused = false;
  bool tooOld = false;  // by `rebuildFrom`

  // From the definition.
  std::vector<Edge> needs;
  std::vector<FileRead> files;
  std::vector<GraphNode*> outputs;         // the further ones
  std::unique_ptr<Inspection> inspection;  // null while the record's fingerprint holds

  // From the disk.
  Folder folder = Folder::Missing;
  Digest editedResult;
  bool restamped = false;     // the record's stamps are newer than the stored ones
  Watch* delivery = nullptr;  // a source's files
  bool ready = true;          // by `readyWhen`
  bool unsettled = false;
  std::string obstacle;  // why it cannot be built or read

  Verdict verdict;
  bool ran = false;
  uint32_t order = 0;  // its place in the graph, after all that it needs

  std::string name() const;
  const Fingerprint& fingerprint() const { return inspection ? inspection->fingerprint : record->fingerprint; }
  bool hasFolder() const { return folder == Folder::Intact || folder == Folder::Edited; }
  bool isPending() const { return verdict.action != Action::None; }

  std::optional<int64_t> periodEnd(const Calendar& calendar) const;  // in seconds, if its view has a period

  void takeRecord(Record published);

  std::string packInputs() const;  // as they are now; all that it needs must be settled
  Digest attempt() const;          // stands for its definition and those inputs
};

}  // namespace drover
