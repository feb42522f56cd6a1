#include "system/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>

#include "diagnostics/error.h"

namespace drover {
namespace {

std::vector<char*> pointersTo(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (auto& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environmentWith(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry; ++entry) {
    if (!added.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : added) entries.push_back(name + "=" + value);
  return entries;
}

struct SpawnSettings {
  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};

  SpawnSettings() {
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  }
};

}  // namespace

Pipe Pipe::open() {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) throw systemError("cannot create a pipe");
  return {File(ends[0], "a pipe"), File(ends[1], "a pipe")};
}

std::string ExitStatus::describe() const {
  return signal ? fmt::format("was ended by signal {} ({})", signal, ::strsignal(signal))
                : fmt::format("exited with status {}", code);
}

Process::Process(const ProcessOptions& options) : ownGroup_(options.ownGroup) {
  SpawnSettings settings;
  // Copies above every target, so that one redirection cannot overwrite the source of another.
  std::vector<File> copies;
  for (const auto& [theirs, ours] : options.descriptors) {
    copies.emplace_back(::fcntl(ours, F_DUPFD_CLOEXEC, options.descriptors.rbegin()->first + 1), "a descriptor");
    if (!copies.back()) throw systemError("cannot run " + options.arguments.front());
    posix_spawn_file_actions_adddup2(&settings.actions, copies.back().descriptor(), theirs);
  }
  if (!options.directory.empty()) posix_spawn_file_actions_addchdir_np(&settings.actions, options.directory.c_str());

  sigset_t all, none;
  sigfillset(&all);
  sigemptyset(&none);
  posix_spawnattr_setsigdefault(&settings.attributes, &all);
  posix_spawnattr_setsigmask(&settings.attributes, &none);
  posix_spawnattr_setflags(&settings.attributes,
                           POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | (ownGroup_ ? POSIX_SPAWN_SETPGROUP : 0));
  auto arguments = options.arguments;
  auto environment = environmentWith(options.environment);
  errno = ::posix_spawnp(&id_, arguments.front().c_str(), &settings.actions, &settings.attributes,
                         pointersTo(arguments).data(), pointersTo(environment).data());
  if (errno != 0) throw systemError("cannot run " + options.arguments.front());
}

Process::~Process() {
  if (id_ == 0) return;
  signal(SIGKILL);
  wait();
}

void Process::signal(int number) const {
  if (id_ != 0) ::kill(ownGroup_ ? -id_ : id_, number);
}

ExitStatus Process::wait() {
  int status = 0;
  while (id_ != 0 && ::waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  return WIFSIGNALED(status) ? ExitStatus{0, WTERMSIG(status)} : ExitStatus{WEXITSTATUS(status), 0};
}

std::optional<ExitStatus> Process::waitFor(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  for (siginfo_t ended{}; ::waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0;) {
    if (std::chrono::steady_clock::now() >= deadline) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return wait();
}

}  // namespace drover
