#include "app/cli/pig_flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <ranges>
#include <sstream>

#include "diagnostics/error.h"
#include "diagnostics/suggest.h"
#include "system/ascii.h"
#include "system/resources.h"

namespace drover {
namespace {

// Apache's options that change nothing here, and whether each takes a value.
const std::map<std::string_view, bool> kIgnored = {{"4", true},
                                                   {"log4jconf", true},
                                                   {"b", false},
                                                   {"brief", false},
                                                   {"d", true},
                                                   {"debug", true},
                                                   {"t", true},
                                                   {"optimizer_off", true},
                                                   {"v", false},
                                                   {"verbose", false},
                                                   {"w", false},
                                                   {"warning", false},
                                                   {"N", false},
                                                   {"no_fetch", false},
                                                   {"useHCatalog", false},
                                                   {"conf", true},
                                                   {"fs", true},
                                                   {"jt", true},
                                                   {"printCmdDebug", false}};

std::pair<std::string, std::string> splitAssignment(std::string_view text, std::string_view separators = "=") {
  const size_t at = std::min(text.find_first_of(separators), text.size());
  auto value = trimmed(text.substr(std::min(at + 1, text.size())));
  if (at < text.size() && isSpace(text[at]) && value.starts_with('=')) value = trimmed(value.substr(1));
  return {std::string(text.substr(0, at)), std::string(value)};
}

// Java's format, without its escapes.
void readProperties(const Path& file, Properties& properties) {
  std::istringstream lines(readFile(file));
  std::string entry;
  for (std::string line; std::getline(lines, line);) {
    entry += trimmed(line);
    if (entry.ends_with('\\')) {
      entry.pop_back();
      continue;
    }
    if (!entry.empty() && entry.front() != '#' && entry.front() != '!') {
      const auto [key, value] = splitAssignment(entry, "=: \t");
      properties[key] = value;
    }
    entry.clear();
  }
}

// The long name of one of our options, or nothing.
std::optional<Option> findOption(std::string_view name) {
  for (auto option : pigOptions()) {
    const auto isNamed = [&](auto part) {
      return std::string_view(part).substr(std::string_view(part).find_first_not_of('-')) == name;
    };
    if (!option.names.starts_with('-') || std::ranges::none_of(option.names | std::views::split(','), isNamed))
      continue;
    option.names.erase(0, option.names.rfind(',') + 1);
    option.names.erase(0, option.names.find_first_not_of('-'));
    return option;
  }
  return std::nullopt;
}

[[noreturn]] void refuse(const std::string& message, std::string hint = {}) {
  throw Error(Fault::Definition, message, {}, hint.empty() ? "`drover pig -help` lists the options" : std::move(hint));
}

std::string engineFor(const std::string& type) {
  const auto name = lowerCase(type);
  if (name == "spark" || name == "spark_local") return "spark";
  if (name == "local" || name == "mapreduce" || name == "mapred" || name == "mr" || name == "tez" ||
      name == "tez_local")
    return "local";
  refuse(fmt::format("unknown execution type '{}'", type), "use local or spark");
}

void apply(const std::string& name, const std::string& value, PigFlags& flags, JobSetup& setup) {
  using enum PigFlags::Action;
  Settings& settings = setup.settings;
  if (name == "file") flags.script = value;
  if (name == "param") flags.parameters.push_back(value);
  if (name == "param_file") flags.parameterFiles.push_back(value);
  if (name == "logfile") flags.logFile = value;
  if (name == "exectype") setup.engine = engineFor(value);
  if (name == "stop_on_failure") settings.properties["stop.on.failure"] = "true";
  if (name == "no_multiquery") settings.properties["opt.multiquery"] = "false";
  if (name == "profile") settings.properties["drover.profile"] = "true";
  if (name == "libjars") settings.properties["pig.additional.jars.uris"] = value;
  if (name == "propertyFile") flags.propertyFiles.push_back(value);
  if (name == "check") flags.action = Check;
  if (name == "dryrun") flags.action = DryRun;
  if (name == "help") flags.action = Help;
  if (name == "version") flags.action = Version;
  if (name == "D") {
    const auto [key, text] = splitAssignment(value);
    settings.properties[key] = text;
  } else if (name == "mount") {
    const auto [prefix, folder] = splitAssignment(value);
    if (prefix.empty() || folder.empty())
      refuse("--mount needs PREFIX=DIR", "such as --mount hdfs://namenode/data=/mnt/data");
    settings.mounts[prefix] = (settings.directory / folder).lexically_normal();
  } else if (name == "memory") {
    const auto size = parseByteSize(value);
    if (!size || *size == 0) refuse(fmt::format("'{}' is not a size", value), "write a size such as 512MB or 4GB");
    settings.memory = *size;
  } else if (name == "threads") {
    const auto [end, problem] = std::from_chars(value.data(), value.data() + value.size(), settings.threads);
    if (problem != std::errc() || *end != '\0' || settings.threads == 0 || settings.threads > 1024) {
      refuse("--threads needs a number from 1 to 1024");
    }
  }
}

void readEnvironment(PigFlags& flags, JobSetup& setup) {
  if (const char* folder = std::getenv("PIG_CONF_DIR")) {
    const Path file = Path(folder) / "pig.properties";
    if (std::filesystem::exists(file)) readProperties(file, setup.settings.properties);
  }
  const char* inherited = std::getenv("PIG_OPTS");
  std::istringstream options(inherited == nullptr ? "" : inherited);
  for (std::string word; options >> word;) {
    if (word.starts_with("-D")) apply("D", word.substr(2), flags, setup);
  }
}

// The property `drover.mounts` lets a wrapper's command line stay as it is. The flag wins.
void applyMountsProperty(PigFlags& flags, JobSetup& setup) {
  const auto list = setup.settings.properties.find("drover.mounts");
  if (list == setup.settings.properties.end()) return;
  for (const auto part : list->second | std::views::split(',')) {
    const std::string mount(trimmed(std::string_view(part)));
    if (!setup.settings.mounts.contains(splitAssignment(mount).first)) apply("mount", mount, flags, setup);
  }
}

}  // namespace

std::vector<Option> pigOptions() {
  return {{"script", "SCRIPT", "The script to run; without one, a Grunt shell, or standard input"},
          {"-f,--file", "SCRIPT", "The same"},
          {"-e,--execute", "TEXT", "Run the rest of the command line as a script"},
          {"-p,--param", "K=V", "Set a parameter", true},
          {"-m,--param_file", "FILE", "Set the parameters in this file", true},
          {"-D", "K=V", "Set a property", true},
          {"-P,--propertyFile", "FILE", "Set the properties in this file", true},
          {"-x,--exectype", "TYPE", "local or spark; mapreduce and tez mean local"},
          {"-c,--check", "", "Find the script's mistakes without running it"},
          {"-r,--dryrun", "", "Only write SCRIPT.substituted, with the parameters filled in"},
          {"-F,--stop_on_failure", "", "Start no further STORE once one has failed"},
          {"-M,--no_multiquery", "", "Run each STORE at once, by itself"},
          {"-l,--logfile", "FILE", "Write errors to this file as well"},
          {"-i,--version", "", "Print the version"},
          {"--libjars", "JARS", "Register these jars, separated by commas"},
          {"--memory", "SIZE", "Spill to disk above this much memory, such as 2GB"},
          {"--threads", "N", "Use this many threads"},
          {"--mount", "PREFIX=DIR", "Find locations such as hdfs://namenode/data in a local folder", true},
          {"--profile", "", "Report where the time went"}};
}

PigFlags readPigFlags(const Arguments& arguments, JobSetup& setup) {
  PigFlags flags;
  readEnvironment(flags, setup);
  const auto& words = arguments.words;
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const size_t dashes = std::min(word.find_first_not_of('-'), word.size());
    if (dashes == 0 || dashes == word.size()) {
      if (!flags.script.empty()) flags.surplus.push_back(word);
      if (flags.script.empty() && dashes == 0) flags.script = word;
      continue;
    }
    const bool isProperty = word.starts_with("-D") && word.size() > 2;
    const size_t nameEnd = isProperty ? 2 : std::min(word.find('='), word.size());
    const auto name = word.substr(dashes, nameEnd - dashes);
    const auto option = name == "h" || name == "help" ? Option{"help"} : findOption(name);
    if (name == "g" || name == "embedded") refuse("Pig embedded in another language is not supported");
    if (!option && !kIgnored.contains(name)) {
      std::vector<std::string> known;
      for (const auto& each : pigOptions()) known.push_back("-" + each.names.substr(each.names.rfind('-') + 1));
      refuse(fmt::format("unknown option {}", word), didYouMean("-" + name, known));
    }
    std::string value;
    if (nameEnd < word.size()) {
      value = word.substr(nameEnd + (isProperty ? 0 : 1));
    } else if (option ? !option->value.empty() : kIgnored.at(name)) {
      if (++at == words.size()) refuse(word + " needs a value");
      value = words[at];
    }
    if (option && option->names == "execute") {
      while (at + 1 < words.size() && (!words[at + 1].starts_with('-') || !value.contains(';')))
        value += " " + words[++at];
      flags.text = value;
    }
    if (option) apply(option->names, value, flags, setup);
  }
  if (flags.text && !flags.script.empty()) refuse("give either a script or -e, not both");
  for (const auto& file : flags.propertyFiles)
    readProperties(setup.settings.directory / file, setup.settings.properties);
  applyMountsProperty(flags, setup);
  return flags;
}

}  // namespace drover
