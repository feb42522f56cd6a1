#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "app/cli/command.h"
#include "diagnostics/error.h"
#include "diagnostics/suggest.h"

namespace drover {
namespace {

constexpr const char* kExamples = R"(Examples:
  drover pig wordcount.pig          run a Pig script; no project is needed
  drover init reports               start a project
  drover -C reports materialize     bring all its views up to date
  drover -C reports daemon          keep them so, and serve a web page

`drover COMMAND --help` describes a command.)";

std::string keyOf(const Option& option) { return option.names.substr(option.names.rfind(',') + 1); }

void declare(CLI::App& app, const Option& option) {
  if (option.value.empty()) {
    app.add_flag(option.names)->description(option.help);
    return;
  }
  auto* declared = app.add_option(option.names)->description(option.help)->required(option.required);
  const bool positional = !option.names.starts_with('-');
  declared->type_name(positional ? "" : option.value);
  if (option.repeats) declared->take_all();
  if (option.repeats && positional) declared->expected(1, -1)->allow_extra_args();
}

// Where the command's name stands, after the options that all commands share.
size_t commandPosition(const std::vector<std::string>& words) {
  size_t at = 0;
  while (at < words.size() && words[at].starts_with('-')) at += words[at] == "-C" || words[at] == "--env" ? 2 : 1;
  return std::min(at, words.size());
}

int dispatch(std::vector<std::string> words) {
  const auto commands = allCommands();
  const size_t position = commandPosition(words);
  const auto command =
      position < words.size() ? std::ranges::find(commands, words[position], &Command::name) : commands.end();
  Arguments arguments;
  if (command != commands.end()) {
    arguments.words.assign(words.begin() + position + 1, words.end());
    if (command->parsesItself) words.resize(position + 1);
  } else if (position < words.size()) {
    std::vector<std::string> names;
    for (const auto& known : commands) {
      if (!known.summary.empty()) names.push_back(known.name);
    }
    const auto hint = didYouMean(words[position], names);
    throw Error(Fault::Definition, "unknown command '" + words[position] + "'", {},
                hint.empty() ? "`drover --help` lists the commands" : hint);
  }

  CLI::App app("Keeps data views up to date, and runs Pig scripts without Hadoop.", "drover");
  std::string directory = ".";
  app.add_option("-C", directory, "Work in this folder")->type_name("DIR");
  app.add_option("--env", arguments.environment, "Use one of the project's environments")->type_name("NAME");
  app.set_version_flag("--version", "drover " DROVER_VERSION);
  app.fallthrough()->footer(kExamples);
  app.get_formatter()->enable_footer_formatting(false);
  for (const auto& each : commands) {
    auto* subcommand = app.add_subcommand(each.name, each.summary)->footer("Examples:\n" + each.examples);
    if (each.summary.empty()) subcommand->group("");
    for (const auto& option : each.options) declare(*subcommand, option);
  }
  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsage;
  }
  if (command == commands.end()) {
    fmt::print(stderr, "{}", app.help());
    return kBadUsage;
  }

  if (!std::filesystem::is_directory(directory)) throw Error(Fault::Definition, "no such folder: " + directory);
  arguments.directory = std::filesystem::canonical(directory);
  for (const auto& option : command->options) {
    const auto* parsed = app.get_subcommand(command->name)->get_option(keyOf(option));
    if (parsed->count() > 0) arguments.given[keyOf(option)] = parsed->results();
  }
  return command->run(arguments);
}

}  // namespace

std::vector<std::string> Arguments::all(std::string_view key) const {
  const auto found = given.find(key);
  return found == given.end() ? std::vector<std::string>() : found->second;
}

std::optional<std::string> Arguments::get(std::string_view key) const {
  const auto found = given.find(key);
  return found == given.end() ? std::nullopt : std::optional(found->second.back());
}

std::optional<size_t> Arguments::count(std::string_view key, size_t least, size_t most) const {
  const auto text = get(key);
  if (!text) return std::nullopt;
  size_t value = 0;
  const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), value);
  if (error == std::errc() && end == text->data() + text->size() && value >= least && value <= most) return value;
  const std::string range = most == SIZE_MAX ? "" : fmt::format(" from {} to {}", least, most);
  throw Error(Fault::Definition, fmt::format("{} takes a whole number{}, not '{}'", key, range, *text));
}

int exitStatusOf(const std::function<int()>& work, const std::function<void(std::string_view)>& complain) {
  try {
    return work();
  } catch (const Error& error) {
    complain(error.render());
    return error.fault() == Fault::Definition ? kBadUsage : kFailed;
  } catch (const std::exception& error) {
    complain(fmt::format("error: {}\n", error.what()));
    return kFailed;
  }
}

int runCommandLine(std::vector<std::string> words) {
  // A link named `pig` stands in for Apache's program.
  if (!words.empty() && Path(words.front()).filename() == "pig") {
    words.front() = "pig";
  } else if (!words.empty()) {
    words.erase(words.begin());
  }
  return exitStatusOf([&] { return dispatch(std::move(words)); },
                      [](std::string_view text) { fmt::print(stderr, "{}", text); });
}

}  // namespace drover
