// A command of the program, as data. Only command_line.cpp sees the parser, whose header is slow to compile.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "system/file.h"

namespace drover {

inline constexpr int kFailed = 1, kBadUsage = 2;  // exit statuses

struct Option {
  std::string names;  // "-j,--jobs"; the last is its key in Arguments. Without dashes: the positional words.
  std::string value;  // its value's name in the help; empty for a flag
  std::string help;
  bool repeats = false;
  bool required = false;
};

struct Arguments {
  Path directory;           // from -C, or the current one; absolute
  std::string environment;  // from --env
  std::map<std::string, std::vector<std::string>, std::less<>> given;
  std::vector<std::string> words;  // all that follows the command's name

  bool has(std::string_view key) const { return given.contains(key); }
  std::vector<std::string> all(std::string_view key) const;
  std::optional<std::string> get(std::string_view key) const;
  std::optional<size_t> count(std::string_view key, size_t least, size_t most) const;  // throws for another value
};

struct Command {
  std::string name;
  std::string summary;   // empty: the program runs this command for itself, and --help leaves it out
  std::string examples;  // shown under --help
  std::vector<Option> options;
  std::function<int(const Arguments&)> run;  // gives the exit status, or throws an Error
  bool parsesItself = false;                 // it reads `words`; its options are for help and completion only
};

std::vector<Command> allCommands();

// What `work` gives or, after a complaint, the exit status for what it throws.
int exitStatusOf(const std::function<int()>& work, const std::function<void(std::string_view)>& complain);

int runCommandLine(std::vector<std::string> words);

}  // namespace drover
