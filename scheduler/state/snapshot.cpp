#include "scheduler/state/snapshot.h"

#include <cerrno>
#include <unordered_map>

#include "system/file_stamp.h"
#include "system/parallel.h"
#include "system/resources.h"

namespace drover {
namespace {

constexpr int kDeepestFolder = 100;
constexpr uint64_t kPieceBytes =
    8 << 20;  // a file is hashed in pieces, so that threads can share it; stored hashes depend on this
constexpr unsigned kMostThreads = 8;

struct Entry {
  std::string_view name;
  Bits64 stamp;                // 0: too new to be trusted
  std::optional<Digest> hash;  // none for a folder
};

void members(Entry& entry, auto& visit) { visit(entry.name, entry.stamp, entry.hash); }

template <class Visit>
bool allEntries(const Snapshot& snapshot, Visit visit) {
  for (Unpacker unpacker(snapshot.entries); !unpacker.done();) {
    Entry entry;
    unpacker(entry);
    if (!visit(entry)) return false;
  }
  return true;
}

std::string joined(std::string_view base, std::string_view name) {
  std::string path(base);
  if (!base.empty() && !name.empty()) path += '/';
  return path.append(name);
}

class Scan {
 public:
  Scan(std::string base, int folder, const Snapshot& previous, Sight sight)
      : base_(std::move(base)), folder_(folder), sight_(sight) {
    allEntries(previous, [&](const Entry& entry) {
      if (entry.hash) known_.emplace(entry.name, entry);
      return true;
    });
  }

  void add(const std::string& name, int depth = 0) {
    const std::string path = joined(base_, name);
    const auto facts = examineFile(path.c_str(), folder_);
    if (!facts || !(facts->isFolder || facts->isRegular)) return;
    // Decided before reading: a change from here on has a later stamp.
    found_.push_back({name, *facts, {sight_ == Sight::Private ? facts->stamp : facts->settledStamp()}});
    if (facts->isRegular) return addFile(found_.back());

    if (depth > kDeepestFolder) throw Error(Fault::Data, "folders are nested too deep in " + base_);
    for (const auto& child : listFolder(path.c_str(), folder_)) {
      if (!isHidden(child.name, sight_) || child.name == ".pig_schema") add(joined(name, child.name), depth + 1);
    }
  }

  Snapshot finish() {
    const unsigned threads = unreadBytes_ > kPieceBytes ? std::min(availableCores(), kMostThreads) : 1;
    parallelFor(unread_.size(), threads, [&](size_t i) { hashPiece(found_[unread_[i].first], unread_[i].second); });
    Snapshot result;
    Packer entries, content, writes;
    for (const auto& [name, facts, stamp, pieces] : found_) {
      if (facts.isFolder) entries(Entry{name, stamp});
      if (facts.isFolder || std::ranges::contains(pieces, Digest())) continue;
      const Digest hash = pieces.size() == 1 ? pieces.front() : hashOf(pieces);
      entries(Entry{name, stamp, hash});
      content(name, hash);
      writes(facts.writtenAt);
      result.files += 1;
      result.bytes += facts.size;
      result.changedAt = std::max(result.changedAt, facts.changedAt / 1'000'000);
    }
    result.entries = std::move(entries.bytes);
    result.hash = hashBytes(content.bytes);
    result.writes = hashBytes(writes.bytes).low;
    return result;
  }

 private:
  struct Found {
    std::string name;
    FileFacts facts;
    Bits64 stamp;
    std::vector<Digest> pieces;  // a known hash is the only one; one stays empty if the file went away
  };

  void addFile(Found& file) {
    if (const auto known = known_.find(file.name);
        known != known_.end() && known->second.stamp.value == file.facts.stamp) {
      file.pieces = {*known->second.hash};
      return;
    }
    file.pieces.resize(file.facts.size / kPieceBytes + 1);
    for (size_t piece = 0; piece < file.pieces.size(); ++piece) unread_.emplace_back(found_.size() - 1, piece);
    unreadBytes_ += file.facts.size;
  }

  void hashPiece(Found& file, size_t piece) const {
    const std::string path = joined(base_, file.name);
    const int descriptor = ::openat(folder_, path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 && errno != ENOENT) throw systemError("cannot read " + path);
    if (descriptor >= 0) file.pieces[piece] = hashStretch(File(descriptor, path), piece * kPieceBytes, kPieceBytes);
  }

  std::string base_;
  int folder_;
  Sight sight_;
  std::unordered_map<std::string_view, Entry> known_;
  std::vector<Found> found_;
  std::vector<std::pair<size_t, size_t>> unread_;  // files with their pieces
  uint64_t unreadBytes_ = 0;
};

}  // namespace

std::vector<std::string> Snapshot::fileNames() const {
  std::vector<std::string> names;
  allEntries(*this, [&](const Entry& entry) {
    if (entry.hash) names.emplace_back(entry.name);
    return true;
  });
  return names;
}

bool isHidden(std::string_view name, Sight sight) {
  return name.starts_with('.') || (sight == Sight::Code ? name == "__pycache__" : name.starts_with('_'));
}

bool isCurrent(const Snapshot& snapshot, const std::string& path, int folder) {
  std::string full = path;
  return snapshot.exists() && allEntries(snapshot, [&](const Entry& entry) {
           full.resize(path.size());
           if (!entry.name.empty()) full.append("/").append(entry.name);
           const auto facts = examineFile(full.c_str(), folder);
           return facts && facts->stamp == entry.stamp.value;
         });
}

Snapshot takeSnapshot(const std::string& path, const Snapshot& previous, Sight sight, int folder) {
  Scan scan(path, folder, previous, sight);
  scan.add("");
  return scan.finish();
}

Snapshot takeSnapshot(const Path& base, const std::vector<Path>& matches, const Snapshot& previous, Sight sight) {
  Scan scan(base, AT_FDCWD, previous, sight);
  for (const auto& match : matches) scan.add(match.lexically_relative(base));
  return scan.finish();
}

}  // namespace drover
