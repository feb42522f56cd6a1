#include "app/server/child.h"

#include <poll.h>
#include <unistd.h>

#include <array>

#include "app/editor/job.h"
#include "system/line_reader.h"
#include "system/process.h"

namespace drover {
namespace {

constexpr int kCheckEveryMs = 50;

}  // namespace

Json runChild(const Project& project, const Json& job, const std::atomic<bool>& cancelled,
              const std::function<void(const Json&)>& receive) {
  const auto input = File::anonymous(project.settings.state);
  input.writeAt(0, job.text());
  auto events = Pipe::open(), printed = Pipe::open(), lifeline = Pipe::open();
  ProcessOptions options{.arguments = {"/proc/self/exe", "-C", project.root},
                         .directory = project.root,
                         .descriptors = {{STDIN_FILENO, input.descriptor()},
                                         {STDOUT_FILENO, printed.writing.descriptor()},
                                         {STDERR_FILENO, printed.writing.descriptor()},
                                         {kJobEvents, events.writing.descriptor()},
                                         {kJobLifeline, lifeline.reading.descriptor()}},
                         .ownGroup = true};
  if (!project.environment.empty()) options.arguments.insert(options.arguments.end(), {"--env", project.environment});
  options.arguments.emplace_back(kJobCommand);
  Process process(options);
  events.writing.close();
  printed.writing.close();

  LineReader eventLines(events.reading), printedLines(printed.reading);
  std::array<pollfd, 2> sources = {
      {{printed.reading.descriptor(), POLLIN, 0}, {events.reading.descriptor(), POLLIN, 0}}};
  Json last;
  while (sources[1].fd >= 0 && !cancelled) {
    ::poll(sources.data(), sources.size(), kCheckEveryMs);
    if (sources[0].revents && !printedLines.fill()) sources[0].fd = -1;
    std::string log;
    while (const auto line = printedLines.take()) log += *line + "\n";
    if (receive && !log.empty()) receive(Json::object({{"log", project.mask(log)}}));

    if (sources[1].revents && !eventLines.fill()) sources[1].fd = -1;
    while (const auto line = eventLines.take()) {
      last = Json::parse(*line);
      if (last["done"].boolean()) return last;  // and whatever the script left running ends with `process`
      if (receive) receive(last);
    }
  }
  if (!cancelled) throw Error(Fault::Environment, "the process that ran this " + process.wait().describe());
  lifeline.writing.close();
  for (const auto deadline = std::chrono::steady_clock::now() + kJobGrace;
       std::chrono::steady_clock::now() < deadline;) {
    if (::poll(&sources[1], 1, kCheckEveryMs) > 0 && !eventLines.fill()) break;
  }
  throw Error(Fault::Cancelled, "cancelled");
}

}  // namespace drover
