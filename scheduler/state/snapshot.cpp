#include "scheduler/state/snapshot.h"

#include <cerrno>
#include <unordered_map>

#include "system/file_stamp.h"

namespace drover {
namespace {

constexpr int kDeepestFolder = 100;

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
    const Bits64 stamp{sight_ == Sight::Private ? facts->stamp : facts->settledStamp()};
    if (facts->isRegular) return addFile(name, path, *facts, stamp);

    if (depth > kDeepestFolder) throw Error(Fault::Data, "folders are nested too deep in " + base_);
    entries_(Entry{name, stamp});
    for (const auto& child : listFolder(path.c_str(), folder_)) {
      if (!isHidden(child.name, sight_) || child.name == ".pig_schema") add(joined(name, child.name), depth + 1);
    }
  }

  Snapshot finish() {
    result_.entries = std::move(entries_.bytes);
    result_.hash = hashBytes(content_.bytes);
    result_.writes = hashBytes(writes_.bytes).low;
    return std::move(result_);
  }

 private:
  void addFile(const std::string& name, const std::string& path, const FileFacts& facts, Bits64 stamp) {
    Entry entry{name, stamp};
    if (const auto known = known_.find(name); known != known_.end() && known->second.stamp.value == facts.stamp) {
      entry.hash = known->second.hash;
    } else {
      const int descriptor = ::openat(folder_, path.c_str(), O_RDONLY | O_CLOEXEC);
      if (descriptor < 0 && errno == ENOENT) return;
      if (descriptor < 0) throw systemError("cannot read " + path);
      entry.hash = hashFile(File(descriptor, path));
    }
    entries_(entry);
    content_(name, *entry.hash);
    writes_(facts.writtenAt);
    result_.files += 1;
    result_.bytes += facts.size;
    result_.changedAt = std::max(result_.changedAt, facts.changedAt / 1'000'000);
  }

  std::string base_;
  int folder_;
  Sight sight_;
  std::unordered_map<std::string_view, Entry> known_;
  Packer entries_, content_, writes_;
  Snapshot result_;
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
