#include "engine/hosts/host.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include <algorithm>
#include <csignal>

namespace drover::hosts {

namespace {

// A folder that shows the links, and all else that `original` holds, which stays untouched.
Path overlay(const Path& original, const std::map<std::string, Path>& links, Path folder) {
  std::filesystem::create_directory(folder);
  for (const auto& [name, target] : links) std::filesystem::create_symlink(target, folder / name);
  for (const Path& entry : std::filesystem::directory_iterator(original)) {
    if (!links.contains(entry.filename())) std::filesystem::create_symlink(entry, folder / entry.filename());
  }
  return folder;
}

}  // namespace

Host::Host(const HostProgram& program) : name_(program.name) {
  for (const auto& [name, bytes] : program.files) writeFile(folder_.path() / name, bytes);
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw systemError("cannot start " + name_);
  channel_ = Channel(File(ends[0], name_));
  const File theirs(ends[1], name_);
  // A file, not a pipe: the process never waits for us to read it, and its last words outlive it.
  printed_ = File::open(folder_.path() / "printed", O_RDWR | O_CREAT | O_APPEND);

  ProcessOptions options = program.command(folder_.path());
  if (!program.links.empty()) options.directory = overlay(options.directory, program.links, folder_.path() / "work");
  options.descriptors = {{0, theirs.descriptor()}, {1, printed_.descriptor()}, {2, printed_.descriptor()}};
  try {
    process_.emplace(options);
  } catch (const Error& error) {
    throw Error(Fault::Environment, error.what(), {}, program.whenMissing);
  }
}

Members Host::request(const Message& request, std::string_view subject, Fault fault, Context& context, Arena& arena,
                      const Oracle& oracle) {
  const std::scoped_lock lock(mutex_);
  Members answer({});
  try {
    if (!alive_) throw Error(Fault::Environment, name_ + " is no longer running");
    answer = exchange(request, context, arena, oracle);
  } catch (const Error& error) {
    alive_ = false;  // it is in the middle of a request, at best
    process_->signal(SIGTERM);
    if (error.fault() == Fault::Cancelled) throw;
    throw Error(error.fault(), fmt::format("{}: {}", subject, error.what()), {}, error.diagnostics()[0].hint);
  }
  if (const auto text = takePrinted(); !text.empty()) context.log(text);
  if (answer.next().bytes() == "done") return answer;
  const auto summary = answer.next().bytes();
  throw Error(fault, fmt::format("{}: {}", subject, summary), {}, std::string(answer.next().bytes()));
}

Members Host::exchange(const Message& request, Context& context, Arena& arena, const Oracle& oracle) {
  if (!channel_.send(request.view(), context)) died();
  while (true) {
    const auto mark = arena.mark();
    const auto received = channel_.receive(arena, context);
    if (!received) died();
    Members message = *received;
    const auto verb = message.next().bytes();
    if (verb == "done" || verb == "failed") return *received;

    Message answer("done", arena);
    try {
      oracle(verb, message, answer);
    } catch (const Error& error) {
      if (error.fault() != Fault::Definition && error.fault() != Fault::Data) throw;
      answer.truncate(0);
      answer.putText("failed");
      answer.putText(error.what());
    }
    if (!channel_.send(answer.view(), context)) died();
    arena.rewind(mark);
  }
}

std::string Host::takePrinted() {
  std::string text(printed_.size() - printedSoFar_, '\0');
  if (!text.empty()) printedSoFar_ += printed_.readAt(printedSoFar_, text.data(), text.size());
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

void Host::died() {
  constexpr size_t kLastWords = 2000;
  const ExitStatus status = process_->wait();
  const std::string text = takePrinted();
  throw Error(Fault::Environment, fmt::format("{} {}", name_, status.describe()), {},
              text.substr(text.size() - std::min(text.size(), kLastWords)));
}

Host::~Host() {
  constexpr int kPatienceMillis = 1000;
  channel_.hangUp(kPatienceMillis);
}

std::shared_ptr<Host> HostPool::lease(unsigned most) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(leases_, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<Host>& mine = leases_[std::this_thread::get_id()];
  if (auto held = mine.lock(); held && held->alive()) return held;

  std::erase_if(hosts_, [](const auto& host) { return !host->alive(); });
  auto idlest = std::ranges::min_element(hosts_, {}, &std::shared_ptr<Host>::use_count);
  if (idlest == hosts_.end() || (idlest->use_count() > 1 && hosts_.size() < most)) {
    idlest = hosts_.insert(hosts_.end(), std::make_shared<Host>(program_));
  }
  // A count of its own, so that the host's count is the number of threads that use it.
  std::shared_ptr<Host> lease(std::make_shared<std::shared_ptr<Host>>(*idlest), idlest->get());
  mine = lease;
  return lease;
}

std::shared_ptr<HostPool> HostPool::withLinks(std::map<std::string, Path> links) const {
  HostProgram program = program_;
  program.links = std::move(links);
  return std::make_shared<HostPool>(std::move(program));
}

}  // namespace drover::hosts
