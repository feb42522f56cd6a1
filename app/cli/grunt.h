// The Grunt shell: reads statements from a terminal, with history and completion.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace drover {

class GruntPrompt {
 public:
  // `words` gives what may be completed, besides files.
  explicit GruntPrompt(std::function<std::vector<std::string>()> words);
  GruntPrompt(const GruntPrompt&) = delete;
  GruntPrompt& operator=(const GruntPrompt&) = delete;
  ~GruntPrompt();

  // As many lines as make whole statements. Empty after Ctrl-C; nothing after Ctrl-D.
  std::optional<std::string> read();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace drover
