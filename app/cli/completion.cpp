#include "app/cli/completion.h"

#include <fmt/format.h>

#include "scheduler/status.h"
#include "views/pattern.h"

namespace drover {

extern const std::string_view kBashCompletion, kZshCompletion, kFishCompletion;

namespace {

using Words = std::vector<std::string>;

constexpr int kWantsFiles = 3;  // the exit status that tells the shell to offer its own file names

// What has been typed before the word that is to be completed.
struct Line {
  Path directory;
  const Command* command = nullptr;
  const Option* awaiting = nullptr;  // the word is this option's value
};

Words namesOf(const Option& option) {
  return {std::from_range,
          splitPattern(option.names, ",") | std::views::transform([](auto name) { return std::string(name); })};
}

class Completer {
 public:
  Completer(std::span<const std::string> before, Path directory) : line_{std::move(directory)} {
    for (const std::string& word : before) take(word);
  }

  // Nothing: file names.
  std::optional<Words> candidates(std::string_view word) const {
    if (line_.awaiting) return valuesFor(*line_.awaiting);
    Words words;
    if (word.starts_with('-')) {
      for (const Option* option : options()) words.append_range(namesOf(*option));
      return words;
    }
    if (!line_.command) {
      for (const Command& command : commands_) {
        if (!command.summary.empty()) words.push_back(command.name);
      }
      return words;
    }
    for (const Option& option : line_.command->options) {
      if (!option.names.starts_with('-')) return valuesFor(option);
    }
    return line_.command->parsesItself ? std::nullopt : std::optional(words);
  }

 private:
  std::vector<const Option*> options() const {
    std::vector<const Option*> all;
    for (const Option& option : line_.command ? line_.command->options : std::span<const Option>())
      all.push_back(&option);
    for (const Option& option : shared_) all.push_back(&option);
    return all;
  }

  void take(const std::string& word) {
    if (const Option* option = std::exchange(line_.awaiting, nullptr)) {
      if (option->names == "-C") line_.directory /= word;
    } else if (word.starts_with('-')) {
      for (const Option* each : options()) {
        if (!each->value.empty() && std::ranges::contains(namesOf(*each), word)) line_.awaiting = each;
      }
    } else if (!line_.command) {
      const auto found = std::ranges::find(commands_, word, &Command::name);
      if (found != commands_.end()) line_.command = &*found;
    }
  }

  std::optional<Words> valuesFor(const Option& option) const {
    Words words;
    if (option.names == "SHELL") return Words{"bash", "fish", "zsh"};
    if (option.names == "--status") {
      for (size_t i = 0; i < kStatusCount; ++i) words.emplace_back(nameOf(static_cast<Status>(i)));
      return words;
    }
    const bool wantsViews = option.names == "PATTERN" || option.names.starts_with("VIEW");
    if (!wantsViews && option.names != "--env") return std::nullopt;
    const auto project = loadProject({requireProjectRoot(std::filesystem::canonical(line_.directory))});
    if (wantsViews) return Words(std::from_range, project->views | std::views::transform(&View::name));
    for (const Yaml& entry : Yaml(*project->settings.file)["environments"].entries()) words.push_back(entry.key());
    return words;
  }

  std::vector<Command> commands_ = allCommands();
  std::vector<Option> shared_{{"-C", "DIR"}, {"--env", "NAME"}, {"--help"}, {"--version"}};
  Line line_;
};

// The words are those of the line up to the cursor, without the program's name.
int complete(const Arguments& arguments) {
  if (arguments.words.empty()) return 0;
  const std::string& word = arguments.words.back();
  const auto candidates =
      Completer(std::span(arguments.words).first(arguments.words.size() - 1), arguments.directory).candidates(word);
  for (const auto& candidate : candidates.value_or(Words())) {
    if (candidate.starts_with(word)) fmt::println("{}", candidate);
  }
  return candidates ? 0 : kWantsFiles;
}

int printScript(const Arguments& arguments) {
  const std::map<std::string, std::string_view> scripts{
      {"bash", kBashCompletion}, {"fish", kFishCompletion}, {"zsh", kZshCompletion}};
  const auto found = scripts.find(arguments.get("SHELL").value());
  if (found == scripts.end()) throw Error(Fault::Definition, "the shells are bash, fish and zsh");
  fmt::print("{}", found->second);
  return 0;
}

}  // namespace

std::vector<Command> completionCommands() {
  return {{"completion",
           "Print a shell's script that completes commands, options and views",
           "  source <(drover completion bash)\n  drover completion fish | source",
           {{"SHELL", "SHELL", "bash, fish or zsh", false, true}},
           printScript},
          {.name = "internal-complete", .run = complete, .parsesItself = true}};
}

}  // namespace drover
