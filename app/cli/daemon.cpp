#include "app/cli/daemon.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "app/editor/job.h"
#include "app/server/serve.h"
#include "system/ascii.h"

namespace drover {
namespace {

constexpr uint16_t kDefaultPort = 20698;
constexpr double kLongestSettle = 86400;

struct Steering {
  std::string name, summary, examples;
  std::function<std::string(Daemon&, const Patterns&)> run;  // gives what to print
};

std::string describePauses(const Daemon& daemon) {
  const auto paused = daemon.paused();
  return paused.empty() ? "nothing is paused\n" : fmt::format("paused: {}\n", fmt::join(paused, " "));
}

std::vector<Steering> steeringCommands() {
  return {
      {"pause", "Stop the daemon from building views", "  drover pause 'stage/*'",
       [](Daemon& daemon, const Patterns& patterns) {
         daemon.pause(patterns);
         return describePauses(daemon);
       }},
      {"resume", "Let the daemon build paused views again", "  drover resume",
       [](Daemon& daemon, const Patterns& patterns) {
         daemon.resume(patterns);
         return describePauses(daemon);
       }},
      {"cancel", "Stop what the daemon is building", "  drover cancel stage/compressed/2024-01-31",
       [](Daemon& daemon, const Patterns& patterns) {
         const size_t count = daemon.scheduler().cancel(patterns);
         return fmt::format("cancelled {} partition{}\n", count, count == 1 ? "" : "s");
       }},
  };
}

int runForClient(Daemon& daemon, const Json& request, const Console& console) {
  Arguments arguments{request["directory"].string(), daemon.scheduler().project()->environment};
  for (const auto& [key, values] : request["given"].members()) {
    auto& given = arguments.given[key];
    for (const auto& value : values.items()) given.push_back(value.string());
  }
  if (arguments.has("--var")) {
    throw Error(Fault::Definition, "--var cannot be used while a daemon runs, as it would undo the change", {},
                "set the var in drover.yaml, or use another environment with --env");
  }

  const auto problems = daemon.reload();
  const auto& name = request["command"].string();
  for (const auto& steering : steeringCommands()) {
    if (steering.name != name) continue;
    console.out(steering.run(daemon, arguments.all("PATTERN")));
    return 0;
  }
  if (!problems.empty()) throw Error(Fault::Definition, problems);
  for (const auto& each : projectCommands()) {
    if (each.command.name != name) continue;
    int status = 0;
    const auto run = [&] { status = each.run(daemon.scheduler(), arguments, console); };
    name == "views" || name == "plan" ? run() : daemon.attend(run);
    return status;
  }
  throw Error(Fault::Environment, "the daemon has no command '" + name + "'", {},
              "restart it with this version of drover");
}

CommandServer::Handler commandHandler(Daemon& daemon) {
  return [&daemon](const Json& request, const CommandServer::Send& send, const std::atomic<bool>& cancelled) {
    const Console console{[&](std::string_view text) { send(Json::object({{"out", text}})); },
                          [&](std::string_view text) { send(Json::object({{"err", text}})); },
                          request["outIsTerminal"].boolean(),
                          request["errIsTerminal"].boolean(),
                          static_cast<unsigned>(request["width"].integer()),
                          &cancelled};
    const auto complain = [&](std::string_view text) {
      console.err(daemon.scheduler().project()->mask(std::string(text)));
    };
    send(Json::object({{"status", exitStatusOf([&] { return runForClient(daemon, request, console); }, complain)}}));
  };
}

double settleOption(const Arguments& arguments) {
  const auto text = arguments.get("--settle");
  if (!text) return DaemonOptions().settle;
  double seconds = 0;
  const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), seconds);
  if (error == std::errc() && end == text->data() + text->size() && seconds >= 0 && seconds <= kLongestSettle)
    return seconds;
  throw Error(Fault::Definition, fmt::format("--settle takes seconds from 0 to {}, not '{}'", kLongestSettle, *text));
}

int runDaemon(const Arguments& arguments) {
  if (arguments.has("--tls-cert") != arguments.has("--tls-key"))
    throw Error(Fault::Definition, "--tls-cert and --tls-key go together");
  ServeOptions options{.proxied = arguments.has("--behind-proxy"), .commands = commandHandler};
  options.daemon = {projectOptions(arguments), settleOption(arguments), arguments.has("--poll")};
  options.server.port = arguments.count("--port", 0, UINT16_MAX).value_or(kDefaultPort);
  if (const auto host = arguments.get("--host"); host && host != "localhost") options.server.address = *host;
  if (arguments.has("--tls-cert")) {
    options.server.certificate = arguments.directory / *arguments.get("--tls-cert");
    options.server.key = arguments.directory / *arguments.get("--tls-key");
  }
  for (const auto& name : arguments.all("--name")) options.names.push_back(lowerCase(name));
  serve(std::move(options));
  return 0;
}

}  // namespace

std::optional<int> runInDaemon(const std::string& name, const Arguments& arguments) {
  const auto console = Console::standard();
  auto given = Json::object();
  for (const auto& [key, values] : arguments.given) given.set(key, values);
  const auto request = Json::object({{"command", name},
                                     {"given", given},
                                     {"directory", arguments.directory.string()},
                                     {"outIsTerminal", console.outIsTerminal},
                                     {"errIsTerminal", console.errIsTerminal},
                                     {"width", console.width}});
  std::optional<int> status;
  const bool reached = askDaemon(projectOptions(arguments), request, [&](const Json& answer) {
    if (!answer["out"].isNull()) console.out(answer["out"].string());
    if (!answer["err"].isNull()) console.err(answer["err"].string());
    if (!answer["status"].isNull()) status = static_cast<int>(answer["status"].integer());
  });
  if (reached && !status) throw Error(Fault::Environment, "the daemon went away before the command had ended");
  return status;
}

std::vector<Command> daemonCommands() {
  std::vector<Command> commands = {
      {"daemon",
       "Keep every view up to date, and serve the API and the web page",
       "  drover daemon\n  drover daemon --host 0.0.0.0 --name drover.example.com --tls-cert chain.pem --tls-key "
       "key.pem",
       {{"--port", "N", "By default 20698; 0 picks a free one"},
        {"--settle", "SECONDS", "How long outside data must be left alone before it is read; by default 0.5"},
        {"--poll", "", "Look at files regularly instead of using inotify"},
        {"--host", "ADDRESS", "By default 127.0.0.1; any other needs TLS"},
        {"--tls-cert", "FILE", "A certificate chain, as PEM"},
        {"--tls-key", "FILE", "Its key"},
        {"--behind-proxy", "", "A proxy provides TLS"},
        {"--name", "HOST", "A name by which the daemon is called", true}},
       runDaemon},
      {std::string(kJobCommand),
       "",
       "",
       {},
       [](const Arguments& arguments) {
         serveJob(projectOptions(arguments));
         return 0;
       }},
  };
  for (const auto& steering : steeringCommands()) {
    const auto run = [name = steering.name](const Arguments& arguments) {
      if (const auto status = runInDaemon(name, arguments)) return *status;
      throw Error(Fault::Environment, "no daemon is running in this project", {}, "`drover daemon` starts one");
    };
    commands.push_back({steering.name,
                        steering.summary,
                        steering.examples,
                        {{"PATTERN", "PATTERN", "By default, every view", true}},
                        run});
  }
  return commands;
}

}  // namespace drover
