// Grunt's commands on files, and `fs`, over local and mounted folders.
#pragma once

#include <string>
#include <vector>

#include "engine/pig/run/places.h"
#include "engine/pig/text/syntax.h"

namespace drover::pig {

class FileCommand {
 public:
  static bool handles(std::string_view name);

  // Touches no file. Throws if the command is not well formed.
  FileCommand(const statement::Command& command, const WorkingFolder& folder);

  std::vector<Path> reads() const;
  std::vector<Path> changes() const;

  // Paths within `mayBeMissing` count as removed if they are not there.
  void run(Context& context, const std::vector<Path>& mayBeMissing) const;

 private:
  enum class Action {
    List,
    Print,
    Tail,
    Size,
    Count,
    Test,
    MakeFolder,
    Touch,
    Copy,
    Move,
    Merge,
    Append,
    Remove,
    RemoveEmpty,
    Permit,
    Nothing
  };
  struct Verb;
  static const Verb* findVerb(std::string_view name);

  bool has(std::string_view option) const;
  bool hasTarget() const;
  std::vector<Path> matches() const;
  void list(const Path& path, Context& context) const;
  void transfer() const;
  void remove(Context& context, const std::vector<Path>& mayBeMissing) const;
  void test() const;

  Action action_;
  bool isFs_;
  std::vector<std::string> options_;
  std::vector<std::string> written_;  // the paths, as the script has them
  std::vector<Path> paths_;
  std::string program_;  // chmod, chown or chgrp
  std::string mode_;     // or the owner, for that program
  Path directory_;
};

}  // namespace drover::pig
