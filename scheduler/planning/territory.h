// What a view's run may not delete or store into: definitions, state, inputs and other views' data.
#pragma once

#include <string>
#include <vector>

#include "scheduler/planning/watch.h"
#include "views/project.h"

namespace drover {

class Territory {
 public:
  explicit Territory(const Project& project) : project_(project) {}

  // Both throw a Fault::Definition error. `path` is absolute.
  void checkWrite(const Path& path, const Span& span);
  void checkDeletion(const Path& path, const Span& span, const Watches& inputs);

 private:
  struct Claim {
    Path glob;
    std::string what;
    bool isInput = false;  // a script may store there for another to read
  };

  void claim(const Path& glob, const std::string& what, bool isInput = false);
  const Claim* claimOn(const Path& path, bool withInputs);

  const Project& project_;
  std::vector<Claim> claims_;
};

}  // namespace drover
