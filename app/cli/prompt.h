// Reads a shell's statements from a terminal, with history and completion.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace drover {

struct PromptOptions {
  std::string name;                                    // "grunt" prompts with "grunt> "
  std::string historyFile;                             // in the home folder
  std::function<bool(const std::string&)> isComplete;  // the text is whole statements
  std::function<std::vector<std::string>()> words;     // what may be completed, besides files in quotes
  std::function<bool(const std::string&)> takesPaths;  // without quotes, after this first word; may be empty
};

class Prompt {
 public:
  explicit Prompt(PromptOptions options);
  Prompt(const Prompt&) = delete;
  Prompt& operator=(const Prompt&) = delete;
  ~Prompt();

  // As many lines as make whole statements. Empty after Ctrl-C; nothing after Ctrl-D.
  std::optional<std::string> read();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace drover
