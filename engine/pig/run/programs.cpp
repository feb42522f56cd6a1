#include "engine/pig/run/programs.h"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "diagnostics/error.h"
#include "engine/pig/run/sinks.h"
#include "engine/spark/packing.h"
#include "engine/storage/text/delimited.h"
#include "engine/storage/text/field_scan.h"
#include "system/ascii.h"
#include "system/process.h"

namespace drover::pig {
namespace {

namespace fs = std::filesystem;

constexpr int kPollMilliseconds = 100;
constexpr size_t kLongestLogLine = size_t{64} << 10;
constexpr size_t kLongestVariable = size_t{32} << 10;

// Descriptors that `options` leaves out read nothing, and write to `output` and the log.
void supervise(const std::string& line, ProcessOptions options, const std::function<void(std::string_view)>& output,
               Context& context) {
  const File nothing = File::openForReading("/dev/null");
  std::array pipes{Pipe::open(), Pipe::open()};
  options.arguments = {"bash", "-c", line};
  options.ownGroup = true;
  options.descriptors.insert(
      {{0, nothing.descriptor()}, {1, pipes[0].writing.descriptor()}, {2, pipes[1].writing.descriptor()}});
  Process process(options);
  std::array<pollfd, 2> polled{};
  for (size_t i = 0; i < 2; ++i) {
    pipes[i].writing.close();
    polled[i] = {.fd = pipes[i].reading.descriptor(), .events = POLLIN};
  }
  std::string buffer(size_t{64} << 10, '\0'), errors;
  while (polled[0].fd >= 0 || polled[1].fd >= 0) {
    context.checkCancelled();
    if (poll(polled.data(), polled.size(), kPollMilliseconds) <= 0) continue;
    for (size_t i = 0; i < 2; ++i) {
      if (polled[i].revents == 0) continue;
      const std::string_view bytes(buffer.data(), pipes[i].reading.read(buffer.data(), buffer.size()));
      if (bytes.empty()) polled[i].fd = -1;
      if (i == 0 && !bytes.empty()) output(bytes);
      if (i == 1) errors += bytes;
    }
    const size_t end = errors.size() > kLongestLogLine ? errors.size() : errors.rfind('\n');
    if (end == std::string::npos) continue;
    context.log(std::string_view(errors).substr(0, end));
    errors.erase(0, end + 1);
  }
  if (!errors.empty()) context.log(errors);
  const auto status = process.wait();
  context.checkCancelled();
  if (!status.ok()) throw Error(Fault::Data, fmt::format("the command `{}` {}", line, status.describe()));
}

// Gives the command a folder of its own, as a task on Hadoop has.
void furnish(const Path& folder, const StreamSpec& spec) {
  fs::create_directory(folder);
  for (const auto& [path, name] : spec.files) {
    if (!fs::exists(path)) throw Error(Fault::Environment, "cannot find the command's file " + path.string());
    if (fs::exists(folder / name)) continue;
    if (fs::is_regular_file(path) && access(path.c_str(), X_OK) != 0 && spec.command.contains(name)) {
      fs::copy_file(path, folder / name);
      fs::permissions(folder / name, fs::perms::owner_exec, fs::perm_options::add);
    } else {
      fs::create_symlink(path, folder / name);
    }
  }
  for (const auto& named : pathsNamedIn(spec.command, spec.directory)) {
    const Path top = *named.begin();
    if (top == Path(spec.input.file).lexically_normal() || top == Path(spec.output.file).lexically_normal()) continue;
    if (!fs::exists(folder / top)) fs::create_symlink(spec.directory / top, folder / top);
  }
}

// The job's properties, by the names that Pig gives them.
std::map<std::string, std::string> variablesFor(const Path& folder, const Properties& properties) {
  std::map<std::string, std::string> variables;
  for (auto [key, value] : std::vector<std::pair<std::string, std::string>>(properties.begin(), properties.end())) {
    std::ranges::replace_if(key, [](char c) { return !isWordCharacter(c); }, '_');
    if (value.size() < kLongestVariable) variables[key] = value;
  }
  const char* path = std::getenv("PATH");
  variables["PATH"] = fmt::format("{}:{}", path == nullptr ? "/usr/bin:/bin" : path, folder.string());
  return variables;
}

}  // namespace

void runShell(const std::string& line, const Path& directory, const std::function<void(std::string_view)>& output,
              Context& context) {
  supervise(line, {.directory = directory}, output, context);
}

std::vector<Path> pathsNamedIn(std::string_view command, const Path& directory) {
  std::vector<Path> paths;
  for (size_t at = 0; at < command.size();) {
    const size_t end = std::min(command.find_first_of(" \t\r\n'\"|<>;=", at), command.size());
    const Path path = Path(command.substr(at, end - at)).lexically_normal();
    std::error_code ignored;
    if (!path.empty() && path.is_relative() && path != "." && *path.begin() != ".." &&
        fs::exists(directory / path, ignored)) {
      paths.push_back(path);
    }
    at = end + 1;
  }
  return paths;
}

void members(StreamSpec::Channel& it, auto& visit) { visit(it.file, it.delimiter); }
void members(StreamSpec::Shipped& it, auto& visit) { visit(it.path, it.name); }
void members(StreamSpec& it, auto& visit) { visit(it.command, it.row, it.input, it.output, it.files, it.directory); }

std::string StreamProgram::definition() const { return pack(spec_); }

std::shared_ptr<const RowProgram> programFrom(std::string_view definition) {
  return std::make_shared<StreamProgram>(unpack<StreamSpec>(definition));
}

// Rows wait in files on either side, so a command may read as little and write as early as it likes.
void StreamProgram::run(Source& input, const std::vector<ScanColumn>& columns, Sink& output, Context& context) const {
  const TemporaryFolder scratch(context.settings.temporary);
  const bool needsFolder = !spec_.files.empty() || !spec_.input.file.empty() || !spec_.output.file.empty();
  const Path folder = needsFolder ? scratch.path() / "task" : spec_.directory;
  if (needsFolder) furnish(folder, spec_);
  const Path rows = spec_.input.file.empty() ? scratch.path() / "stdin" : folder / spec_.input.file;
  const Path printed = scratch.path() / "stdout";

  File feed = File::create(rows);
  const auto write = [&](std::string_view lines) { feed.write(lines); };
  pump(input, *makeSerialSink(true, delimitedFormat(spec_.row, spec_.input.delimiter), write), context);
  feed.close();

  const File in = File::openForReading(spec_.input.file.empty() ? rows : "/dev/null"), out = File::create(printed);
  supervise(spec_.command,
            {.directory = folder,
             .environment = variablesFor(folder, context.settings.properties),
             .descriptors = {{0, in.descriptor()}, {1, out.descriptor()}}},
            {}, context);

  // A context of its own keeps the command's output out of the files that the job is said to have read.
  Context reading(context.settings, {.log = [&](std::string_view message) { context.log(message); }});
  const Path results = spec_.output.file.empty() ? printed : folder / spec_.output.file;
  pump(*scanFields({{results}}, {splitLines(spec_.output.delimiter)}, columns, reading), output, context);
  reading.reportNulls();
}

}  // namespace drover::pig
