#include "app/cli/prompt.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <histedit.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <set>

#include "system/ascii.h"
#include "system/file.h"

namespace drover {
namespace {

constexpr int kHistoryEntries = 1000;
constexpr size_t kMostListed = 100;

std::vector<std::string> filesStartingWith(const std::string& prefix) {
  const auto folder = prefix.substr(0, prefix.rfind('/') + 1);
  std::vector<std::string> files;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    files.push_back(folder + entry.path().filename().string() + (entry.is_directory(ignored) ? "/" : ""));
  }
  return files;
}

}  // namespace

struct Prompt::State {
  static State& of(EditLine* editor) {
    void* state = nullptr;
    el_get(editor, EL_CLIENTDATA, &state);
    return *static_cast<State*>(state);
  }

  unsigned char complete() {
    const LineInfo* info = el_line(editor.get());
    const std::string line(info->buffer, info->cursor);
    const auto command = lowerCase(line.substr(0, line.find(' ')));
    const bool isPath = std::ranges::count(line, '\'') % 2 == 1 ||
                        (line.contains(' ') && options.takesPaths && options.takesPaths(command));
    const auto typed = line.substr(line.find_last_of(isPath ? " '" : " \t=,.(){}[]+-*/%;<>!?#") + 1);
    std::set<std::string> matches;
    for (const auto& word : isPath ? filesStartingWith(typed) : options.words()) {
      if (word.starts_with(typed)) matches.insert(word);
    }
    if (matches.empty()) return CC_REFRESH_BEEP;
    const std::string& first = *matches.begin();
    const std::string shared(first.begin() + typed.size(), std::ranges::mismatch(first, *matches.rbegin()).in1);
    if (!shared.empty()) el_insertstr(editor.get(), shared.c_str());
    if (!shared.empty() || matches.size() == 1) return CC_REFRESH;
    fmt::print("\n{}\n", fmt::join(matches | std::views::take(kMostListed), "  "));
    return CC_REDISPLAY;
  }

  PromptOptions options;
  std::unique_ptr<History, void (*)(History*)> past{history_init(), history_end};
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor{el_init("drover", stdin, stdout, stderr), el_end};
  std::string historyFile;
  std::string prompt;
};

Prompt::Prompt(PromptOptions options) {
  std::setlocale(LC_CTYPE, "");
  state_ = std::make_unique<State>(std::move(options));
  HistEvent event;
  history(state_->past.get(), &event, H_SETSIZE, kHistoryEntries);
  history(state_->past.get(), &event, H_SETUNIQUE, 1);
  if (const char* home = std::getenv("HOME")) {
    state_->historyFile = Path(home) / state_->options.historyFile;
    history(state_->past.get(), &event, H_LOAD, state_->historyFile.c_str());
  }
  EditLine* editor = state_->editor.get();
  el_set(editor, EL_CLIENTDATA, state_.get());
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_HIST, history, state_->past.get());
  el_set(editor, EL_PROMPT, +[](EditLine* asking) { return State::of(asking).prompt.data(); });
  el_set(
      editor, EL_ADDFN, "complete", "Complete a word",
      +[](EditLine* asking, int) { return State::of(asking).complete(); });
  el_set(editor, EL_BIND, "^I", "complete", nullptr);
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_source(editor, nullptr);
}

Prompt::~Prompt() = default;

std::optional<std::string> Prompt::read() {
  // While waiting, Ctrl-C must end the read, and the other signals the program.
  struct sigaction wakes = {}, ends = {}, oldInterrupt = {}, oldEnd = {}, oldHangUp = {};
  wakes.sa_handler = [](int) {};
  ends.sa_handler = SIG_DFL;
  sigaction(SIGINT, &wakes, &oldInterrupt);
  sigaction(SIGTERM, &ends, &oldEnd);
  sigaction(SIGHUP, &ends, &oldHangUp);
  std::optional<std::string> text = "";
  do {
    state_->prompt = text->empty() ? state_->options.name + "> " : ">> ";
    int length = 0;
    errno = 0;
    const char* line = el_gets(state_->editor.get(), &length);
    if (line == nullptr) {
      text = length < 0 && errno == EINTR ? std::optional<std::string>("") : std::nullopt;
      fmt::print("\n");
      break;
    }
    *text += line;
  } while (!state_->options.isComplete(*text));
  sigaction(SIGINT, &oldInterrupt, nullptr);
  sigaction(SIGTERM, &oldEnd, nullptr);
  sigaction(SIGHUP, &oldHangUp, nullptr);

  if (text && !trimmed(*text).empty()) {
    HistEvent event;
    history(state_->past.get(), &event, H_ENTER, std::string(trimmed(*text)).c_str());
    if (!state_->historyFile.empty()) history(state_->past.get(), &event, H_SAVE, state_->historyFile.c_str());
  }
  return text;
}

}  // namespace drover
