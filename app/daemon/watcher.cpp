#include "app/daemon/watcher.h"

#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <vector>

#include "system/paths.h"

namespace drover {
namespace {

namespace fs = std::filesystem;

constexpr uint32_t kEvents = IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_EXCL_UNLINK;
constexpr int kRestPerPoll = 100;  // times as long as a look took, so that a large tree does not keep a core busy

bool isRemote(const std::string& path) {
  // NFS, SMB, CIFS, SMB2, FUSE, 9P, Ceph, Lustre, GPFS, AFS
  constexpr std::array<uint32_t, 10> kKinds = {0x6969,     0x517b,     0xff534d42, 0xfe534d42, 0x65735546,
                                               0x01021997, 0x00c36400, 0x0bd00bd0, 0x47504653, 0x5346414f};
  struct statfs facts{};
  return ::statfs(path.c_str(), &facts) == 0 && std::ranges::contains(kKinds, static_cast<uint32_t>(facts.f_type));
}

// The targets as a tree of names.
struct Branch {
  std::map<std::string, Branch> names;
  bool isTarget = false;
};

// A path, and how far the targets have matched it.
struct Spot {
  std::string path;  // a Path would take five times the memory, for each partition's folder
  const Branch* branch = nullptr;
  bool inTarget = false;

  std::optional<Spot> child(const std::string& name) const {
    const auto inner = path + (path == "/" ? "" : "/") + name;
    if (branch && branch->names.contains(name)) {
      const auto& below = branch->names.at(name);
      return Spot{inner, &below, inTarget || below.isTarget};
    }
    if (!inTarget || name.starts_with('.') || name.ends_with('~')) return std::nullopt;
    return Spot{inner, nullptr, true};
  }

  void forEachChild(const std::function<void(const Spot&, const fs::directory_entry&)>& visit) const {
    std::error_code gone;
    for (fs::directory_iterator entry(path, gone); !gone && entry != fs::directory_iterator(); entry.increment(gone)) {
      if (const auto spot = child(entry->path().filename())) visit(*spot, *entry);
    }
  }
};

// Removes a path and all below it, and gives them.
template <class ByPath>
ByPath takeWithin(ByPath& all, const std::string& path) {
  ByPath taken;
  taken.insert(all.extract(path));
  const auto below = path + "/";
  for (auto at = all.lower_bound(below); at != all.end() && at->first.starts_with(below);)
    taken.insert(all.extract(at++));
  return taken;
}

using Stamps = std::map<std::string, std::array<int64_t, 4>>;

void stamp(const Spot& spot, Stamps& stamps, std::vector<ino_t>& above) {
  struct stat facts{};
  if (::stat(spot.path.c_str(), &facts) != 0) return;
  if (!S_ISDIR(facts.st_mode)) {
    stamps[spot.path] = {facts.st_size, static_cast<int64_t>(facts.st_ino), facts.st_ctim.tv_sec,
                         facts.st_ctim.tv_nsec};
  } else if (!std::ranges::contains(above, facts.st_ino)) {
    stamps[spot.path] = {};
    above.push_back(facts.st_ino);
    spot.forEachChild([&](const Spot& child, const fs::directory_entry&) { stamp(child, stamps, above); });
    above.pop_back();
  }
}

}  // namespace

struct Watcher::State {
  std::chrono::milliseconds pollEvery;
  File inotify;
  std::set<Path> targets;
  Branch tree;
  std::unordered_map<int, std::vector<Spot>> watched;  // links can lead to one file by several paths
  std::map<std::string, int> watchOf;
  std::map<std::string, Spot> polled;
  Stamps stamps;
  Clock::time_point pollAt;
  FileChanges changes;

  void watchAll() {
    const auto before = std::exchange(watched, {});
    watchOf.clear();
    polled.clear();
    stamps.clear();
    // The folders above all targets, such as /tmp, are busy with other things.
    Spot top{"/", &tree};
    for (std::error_code error; !top.inTarget && top.branch->names.size() == 1;) {
      auto below = *top.child(top.branch->names.begin()->first);
      if (below.inTarget || !fs::is_directory(below.path, error)) break;
      top = std::move(below);
    }
    add(top, false);
    for (const auto& [id, spots] : before) {
      if (!watched.contains(id)) ::inotify_rm_watch(inotify.descriptor(), id);
    }
  }

  // A new folder may have been filled before its watch began, so its files are `news`.
  void add(const Spot& spot, bool news) {
    const bool remote = !inotify || isRemote(spot.path);
    const int id = remote ? -1 : ::inotify_add_watch(inotify.descriptor(), spot.path.c_str(), kEvents);
    if (id < 0) {
      if (!remote && errno == ENOENT) return;
      polled.insert_or_assign(spot.path, spot);
      std::vector<ino_t> above;
      stamp(spot, stamps, above);
      return;
    }
    auto& spots = watched[id];
    if (std::ranges::any_of(spots,
                            [&](const Spot& known) { return known.inTarget && isWithin(spot.path, known.path); })) {
      return;  // seen already, or a link that leads in a circle
    }
    std::erase_if(spots, [&](const Spot& known) { return known.path == spot.path; });
    spots.push_back(spot);
    watchOf[spot.path] = id;
    spot.forEachChild([&](const Spot& child, const fs::directory_entry& entry) {
      std::error_code gone;
      if (news) changes.paths.emplace(child.path, false);
      if (entry.is_symlink(gone) || entry.is_directory(gone)) add(child, news);
    });
  }

  void forget(const std::string& path) {
    takeWithin(polled, path);
    for (const auto& [inner, id] : takeWithin(watchOf, path)) {
      const auto spots = watched.find(id);
      if (spots == watched.end()) continue;
      std::erase_if(spots->second, [&](const Spot& spot) { return spot.path == inner; });
      if (spots->second.empty()) ::inotify_rm_watch(inotify.descriptor(), id);
    }
  }

  void handle(const inotify_event& event) {
    if (event.mask & IN_Q_OVERFLOW) changes.unknown = true;
    const auto found = watched.find(event.wd);
    if (found == watched.end()) return;
    const auto spots = found->second;
    if (event.mask & IN_IGNORED) watched.erase(found);
    for (const auto& parent : spots) {
      const auto spot = event.len > 0 ? parent.child(event.name) : parent;
      if (!spot) continue;
      const bool isFolder = event.mask & IN_ISDIR;
      if (isFolder && (event.mask & IN_ATTRIB) && !spot->inTarget) continue;
      bool& open = changes.paths[spot->path];
      open = (event.mask & IN_MODIFY) || (open && (event.mask & IN_ATTRIB));

      std::error_code gone;
      if (event.mask & (IN_MOVED_FROM | IN_DELETE)) forget(spot->path);
      // A watch ends when a linked file is replaced, and its link then leads to the new one.
      const bool appeared = event.mask & (IN_CREATE | IN_MOVE | IN_IGNORED);
      if (appeared && (isFolder || fs::is_symlink(spot->path, gone))) add(*spot, true);
    }
  }

  void readEvents() {
    alignas(inotify_event) std::array<char, 64 << 10> block;
    for (ssize_t size = 0; inotify && (size = ::read(inotify.descriptor(), block.data(), block.size())) > 0;) {
      for (const char* at = block.data(); at < block.data() + size;) {
        const auto& event = *reinterpret_cast<const inotify_event*>(at);
        handle(event);
        at += sizeof event + event.len;
      }
    }
  }

  void poll() {
    const auto start = Clock::now();
    Stamps now;
    std::vector<ino_t> above;
    for (const auto& [path, spot] : polled) stamp(spot, now, above);
    std::vector<Stamps::value_type> differing;
    std::ranges::set_symmetric_difference(stamps, now, std::back_inserter(differing));
    for (const auto& [path, facts] : differing) changes.paths.emplace(path, false);
    stamps = std::move(now);
    pollAt = Clock::now() + std::max<Clock::duration>(pollEvery, kRestPerPoll * (Clock::now() - start));
  }
};

Watcher::Watcher(std::chrono::milliseconds pollEvery, bool alwaysPoll) : state_(std::make_unique<State>()) {
  state_->pollEvery = pollEvery;
  if (!alwaysPoll) state_->inotify = File(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "inotify");
}

Watcher::~Watcher() = default;

bool Watcher::watch(const std::set<Path>& targets) {
  if (targets == state_->targets) return false;
  if (!state_->polled.empty()) state_->poll();  // new stamps would hide what changed since the last look
  state_->targets = targets;
  state_->tree = {};
  for (const auto& target : targets) {
    auto* branch = &state_->tree;
    for (const auto& name : target.lexically_normal().relative_path()) {
      if (!name.empty()) branch = &branch->names[name];
    }
    branch->isTarget = true;
  }
  state_->watchAll();
  return true;
}

int Watcher::descriptor() const { return state_->inotify.descriptor(); }

std::optional<Watcher::Clock::time_point> Watcher::nextPoll() const {
  return state_->polled.empty() ? std::nullopt : std::optional(state_->pollAt);
}

FileChanges Watcher::take() {
  state_->readEvents();
  if (state_->changes.unknown) state_->watchAll();
  if (nextPoll() && *nextPoll() <= Clock::now()) state_->poll();
  return std::exchange(state_->changes, {});
}

}  // namespace drover
