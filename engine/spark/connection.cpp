#include "engine/spark/connection.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "engine/hosts/languages.h"
#include "system/scope_exit.h"

namespace drover {

extern const std::string_view kSparkPython;

namespace spark {
namespace {

constexpr auto kInstallHint =
    "Spark is optional: install it with `./dev env spark` or `conda install -c conda-forge pyspark=4 openjdk=17`, and "
    "name that Python in DROVER_SPARK_PYTHON or the property drover.spark.python";

Path ownProgram() { return std::filesystem::read_symlink("/proc/self/exe"); }

// Those that do not come with the operating system.
std::vector<std::string> ownLibraries() {
  std::vector<std::string> all;
  const auto add = [](dl_phdr_info* library, size_t, void* list) {
    const std::string_view name = library->dlpi_name;
    if (name.starts_with('/') && !name.starts_with("/lib") && !name.starts_with("/usr/lib")) {
      static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    }
    return 0;
  };
  ::dl_iterate_phdr(add, &all);
  return all;
}

std::string sparkPython(const Settings& settings) {
  if (auto chosen = hosts::configured(settings, "drover.spark.python", "DROVER_SPARK_PYTHON"); !chosen.empty())
    return chosen;
  const Path inCheckout = ownProgram().parent_path().parent_path() / ".env/spark/bin/python";
  return std::filesystem::exists(inCheckout) ? inCheckout.string() : "python3";
}

// What Pig's answers depend on.
Properties pinnedSettings(const Settings& settings) {
  return {
      {"spark.sql.ansi.enabled", "false"},
      {"spark.sql.session.timeZone", settings.zone.name()},
      {"spark.sql.caseSensitive", "false"},
      {"spark.sql.variable.substitute", "false"},
      {"spark.sql.parser.escapedStringLiterals", "false"},
      {"spark.sql.execution.arrow.useLargeVarTypes", "false"},
      {"spark.sql.view.maxNestedViewDepth", "100000"},
      {"spark.sql.optimizer.excludedRules", "org.apache.spark.sql.catalyst.optimizer.EliminateSorts"},
      // A step with RANDOM or a user's function may give other rows when it runs again, and its readers must then too.
      {"spark.sql.shuffle.orderIndependentChecksum.enabled", "true"},
      {"spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch", "true"},
      // Spark takes the rows of our steps to be as few as their tasks, so it may only broadcast what it has measured.
      {"spark.sql.autoBroadcastJoinThreshold", "-1"},
  };
}

std::string endOf(const Path& log) {
  constexpr size_t kShown = 1500;
  const std::string text = std::filesystem::exists(log) ? readFile(log) : "";
  return text.substr(text.size() - std::min(text.size(), kShown), text.find_last_not_of('\n') + 1);
}

File connectTo(const Path& socket) {
  // Through its folder's descriptor, because an address is shorter than a path may be.
  const File folder = File::open(socket.parent_path(), O_RDONLY | O_DIRECTORY);
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to_n(address.sun_path, sizeof address.sun_path - 1, "/proc/self/fd/{}/{}", folder.descriptor(),
                   socket.filename().string());
  File connection(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "Spark");
  const bool connected =
      ::connect(connection.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  return connected ? std::move(connection) : File();
}

void startServer(const Path& folder, const std::string& python) {
  writeFile(folder / "host.zip", kPythonHost);
  writeFile(folder / "spark.zip", kSparkPython);
  const File log = File::open(folder / "log", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
  const File nothing = File::openForReading("/dev/null");
  const char* inherited = std::getenv("PYTHONPATH");
  const auto modules = fmt::format("{0}/host.zip:{0}/spark.zip:{1}", folder.string(), inherited ? inherited : "");
  // A worker adopts orphans so as to end them, but the server is to outlast it.
  int adopts = 0;
  ::prctl(PR_GET_CHILD_SUBREAPER, &adopts);
  ::prctl(PR_SET_CHILD_SUBREAPER, 0);
  const ScopeExit restore([adopts] { ::prctl(PR_SET_CHILD_SUBREAPER, adopts); });
  std::string trouble;
  try {
    Process starter({{python, "-m", "drover_spark", "socket"},
                     folder,
                     {{"PYTHONPATH", modules}},
                     {{0, nothing.descriptor()}, {1, log.descriptor()}, {2, log.descriptor()}}});
    if (starter.wait().ok()) return;
    trouble = endOf(folder / "log");
  } catch (const Error& error) {
    trouble = error.what();
  }
  throw Error(Fault::Definition, "cannot start Spark: " + trouble, {}, kInstallHint);
}

File connectToServer(const Path& folder, const std::string& python) {
  std::filesystem::create_directories(folder);
  const File starting = File::open(folder, O_RDONLY | O_DIRECTORY);
  ::flock(starting.descriptor(), LOCK_EX);
  if (File connection = connectTo(folder / "socket")) return connection;
  startServer(folder, python);
  if (File connection = connectTo(folder / "socket")) return connection;
  throw systemError("cannot connect to Spark");
}

[[noreturn]] void throwFailure(Members failure, const std::vector<Span>& spans) {
  const auto fault = static_cast<Fault>(failure.next().asInt());
  const std::string message(failure.next().bytes()), hint(failure.next().bytes());
  const auto source = failure.next().bytes();
  const uint64_t offset = failure.next().bits(), length = failure.next().bits();
  if (source.empty() && offset > 0 && offset <= spans.size()) throw Error(fault, message, spans[offset - 1], hint);
  const auto span = std::ranges::find_if(spans, [&](const Span& known) {
    return known.offset == offset && known.length == length && known.source->name == source;
  });
  throw Error(fault, message, span == spans.end() ? Span() : *span, hint);
}

}  // namespace

Connection::Connection(Sessions& sessions, Context& context) : context_(context) {
  const Settings& settings = context.settings;
  const std::string python = sparkPython(settings);
  Properties ofServer, ofQueries{{"spark.sql.adaptive.autoBroadcastJoinThreshold", "32m"}};
  std::string identity =
      fmt::format("{} {} {}", python, ownProgram().string(), std::hash<std::string_view>()(kSparkPython));
  for (const auto& [name, value] : settings.properties) {
    // Hadoop's file systems take their settings from the SQL session's.
    if (name.starts_with("spark.sql.") || name.starts_with("fs.")) {
      ofQueries[name] = value;
    } else if (name.starts_with("spark.")) {
      ofServer[name] = value;
      identity += fmt::format("\n{}={}", name, value);
    }
  }
  for (const auto& [name, value] : pinnedSettings(settings)) ofQueries[name] = value;

  const Path server = sessions.folder(settings) / fmt::format("{:x}", std::hash<std::string>()(identity));
  log_ = server / "log";
  channel_ = hosts::Channel(connectToServer(server, python));

  Arena arena;
  hosts::Message message("configure", arena);
  message.putProperties(ofServer);
  message.putProperties(ofQueries);
  message.putNumber(std::max<uint64_t>(1024, settings.memory >> 21));
  message.putText(ownProgram().string());
  message.putTexts(ownLibraries());
  try {
    request(message);
  } catch (const Error& error) {
    if (error.fault() != Fault::Environment) throw;
    throw Error(error.fault(), error.what(), {}, endOf(log_));
  }
}

Members Connection::request(const hosts::Message& request, const std::vector<Span>& spans,
                            const std::function<void(Members, Arena&)>& takeRows) {
  const bool sent = channel_.send(request.view(), context_);
  while (true) {
    arena_.reset();
    context_.checkCancelled();
    auto message = sent ? channel_.receive(arena_, context_) : std::nullopt;
    if (!message) throw Error(Fault::Environment, "Spark ended unexpectedly", {}, endOf(log_));
    const auto verb = message->next().bytes();
    if (verb == "done") return *message;
    if (verb == "failed") throwFailure(*message, spans);
    if (verb == "rows") takeRows(*message, arena_);
    if (verb == "input") context_.noteInput(message->next().bytes());
    if (verb == "log") context_.log(message->next().bytes());
    if (verb == "progress") context_.progress(progress_ = std::max(progress_, message->next().asDouble()));
  }
}

void Connection::requireShared(const Path& folder) {
  Arena arena;
  hosts::Message message("sees", arena);
  message.putText(folder.string());
  if (request(message).next().asBoolean()) return;
  throw Error(Fault::Environment, fmt::format("Spark's executors cannot see {}", folder.parent_path().string()), {},
              "they write there themselves: use a file system that is mounted at the same path on every machine");
}

}  // namespace spark
}  // namespace drover
