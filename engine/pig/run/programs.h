// The outside programs that a script runs: `sh`, backquotes and STREAM.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/pig/text/syntax.h"
#include "engine/plan/node.h"

namespace drover::pig {

// Runs a line in the shell. Its errors go to the log; it throws unless the line succeeds.
void runShell(const std::string& line, const Path& directory, const std::function<void(std::string_view)>& output,
              Context& context);

// A STREAM, in plain terms.
struct StreamSpec {
  struct Channel {
    std::string file;  // empty: standard input or output
    char delimiter = '\t';
  };
  struct Shipped {
    Path path;
    std::string name;  // in the command's folder
  };

  std::string command;
  Type row;  // of its input
  Channel input;
  Channel output;
  std::vector<Shipped> files;
  Path directory;
};

class StreamProgram : public RowProgram {
 public:
  explicit StreamProgram(StreamSpec spec) : spec_(std::move(spec)) {}

  const StreamSpec& spec() const { return spec_; }
  std::string describe() const override { return '`' + spec_.command + '`'; }
  std::string definition() const override;
  void run(Source& input, const std::vector<ScanColumn>& columns, Sink& output, Context& context) const override;

 private:
  StreamSpec spec_;
};

std::shared_ptr<const RowProgram> programFrom(std::string_view definition);

// The files and folders in `directory` that the words of a command name, by their relative paths.
std::vector<Path> pathsNamedIn(std::string_view command, const Path& directory);

}  // namespace drover::pig
