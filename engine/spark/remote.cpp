#include "engine/spark/remote.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnostics/error.h"
#include "engine/spark/connection.h"
#include "engine/storage/locations.h"
#include "system/ascii.h"

namespace drover::spark {
namespace {

std::string_view shortName(const StorageCall& call) {
  return std::string_view(call.name).substr(call.name.rfind('.') + 1);
}

bool mentions(const StorageCall& call, std::string_view option) {
  return std::ranges::any_of(call.arguments,
                             [&](const std::string& argument) { return lowerCase(argument).contains(option); });
}

std::vector<std::string> shellVerb(const std::string& name) {
  if (name == "fs") return {};
  if (name == "rmf") return {"-rm", "-r", "-f"};
  if (name == "rm") return {"-rm", "-r"};
  if (name == "mkdir") return {"-mkdir", "-p"};
  if (name == "copyfromlocal" || name == "copytolocal") return {"-cp"};
  if (name == "cp") return {"-cp", "-f"};
  return {"-" + name};
}

}  // namespace

bool isRemote(std::string_view locations, const Settings& settings) {
  if (!locations.contains("://")) return false;
  const std::string first = splitLocations(locations).front();
  try {
    resolveLocation(first, settings);
    return false;
  } catch (const Error&) {
    return true;
  }
}

std::shared_ptr<Loader> makeRemoteLoader(const StorageCall& call, Context& context) {
  for (const auto* option : {"-schema", "-tagpath"}) {
    if (!mentions(call, option)) continue;
    throw Error(Fault::Definition, fmt::format("{} is not supported for files that Spark reads", option), {},
                "give the fields with AS, or mount the folder");
  }
  return makeLoader(call, "/dev/null/remote", context);
}

void checkRemoteStorer(const StorageCall& call) {
  if (shortName(call) == "PigStorage" && call.arguments.size() < 2) return;
  if (shortName(call) == "CSVExcelStorage" && !mentions(call, "write_output_header")) return;
  throw Error(Fault::Definition,
              fmt::format("this use of {} is not supported for files that Spark writes", shortName(call)), {},
              "use PigStorage without options or CSVExcelStorage without a header, or mount the folder");
}

void runRemoteCommand(const std::string& name, const std::vector<std::string>& words,
                      const std::function<Path(const std::string&)>& localPath, Sessions& sessions, Context& context) {
  std::vector<std::string> line = shellVerb(name);
  bool takesSetting =
      name == "fs" && std::ranges::contains(std::array{"-chmod", "-chown", "-chgrp", "-setrep"}, words.at(0));
  for (const std::string& word : words) {
    const bool isLocal =
        !word.starts_with('-') && !std::exchange(takesSetting, false) && !isRemote(word, context.settings);
    line.push_back(isLocal ? "file://" + localPath(word).string() : word);
  }
  Connection connection(sessions, context);
  Arena arena;
  hosts::Message message("shell", arena);
  message.putTexts(line);
  Members answer = connection.request(message);
  const bool failed = answer.next().asInt() != 0;
  const auto printed = answer.next().bytes();
  if (!line[0].starts_with("-rm")) context.output(printed);
  if (failed) throw Error(Fault::Environment, fmt::format("`{}` failed: {}", name, trimmed(answer.next().bytes())));
}

Feed feedOf(const step::Load& load, const Settings& settings) {
  if (!isRemote(load.location, settings)) return Feed::Splits;
  const auto name = shortName(load.call);
  const bool byLine =
      name == "TextLoader" || name == "JsonLoader" || (name == "PigStorage" && !mentions(load.call, "-tag"));
  return byLine ? Feed::Lines : Feed::Files;
}

}  // namespace drover::spark
