#include "system/descendants.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "system/ascii.h"
#include "system/file_stamp.h"

namespace drover {
namespace {

// The line is "id (name) state parent ..", and a name may hold anything.
bool isOurChild(const std::string& id) {
  std::string line;
  std::getline(std::ifstream("/proc/" + id + "/stat"), line, '\0');
  const size_t nameEnd = line.rfind(')');
  const size_t parent = nameEnd + std::string_view(") S ").size();
  return nameEnd != line.npos && parent < line.size() && std::stol(line.substr(parent)) == ::getpid();
}

}  // namespace

void adoptOrphans() { ::prctl(PR_SET_CHILD_SUBREAPER, 1); }

std::vector<pid_t> childProcesses() {
  std::vector<pid_t> children;
  if (siginfo_t any{}; ::waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT) != 0) return children;
  for (const auto& entry : listFolder("/proc")) {
    if (isDigit(entry.name[0]) && isOurChild(entry.name)) children.push_back(std::stoi(entry.name));
  }
  return children;
}

void endDescendants(const std::vector<pid_t>& spared) {
  for (;;) {
    auto children = childProcesses();
    // One that runs as another user cannot be killed, so it must not be waited for.
    std::erase_if(children,
                  [&](pid_t child) { return std::ranges::contains(spared, child) || ::kill(child, SIGKILL) != 0; });
    if (children.empty()) return;
    for (const pid_t child : children) ::waitpid(child, nullptr, 0);
  }
}

}  // namespace drover
