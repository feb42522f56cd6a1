// A function that a host computes, as a row like those of the built-in table.
#pragma once

#include <memory>
#include <string>

#include "engine/functions/function.h"
#include "engine/hosts/host.h"

namespace drover::hosts {

struct HostedFunction {
  std::string name;    // as the script calls it
  std::string file;    // of a Python function
  std::string member;  // its name in that file, or a Java class
  std::shared_ptr<HostPool> hosts;
  std::function<void(const Path&)> noteFile;  // told of further files that it needs, when it is bound
};

Function makeFunction(HostedFunction hosted, Context& context);

// Asks the calling thread's host, and answers its questions.
Members ask(Host& host, const Message& request, std::string_view subject, Fault fault, Context& context, Arena& arena);

}  // namespace drover::hosts
