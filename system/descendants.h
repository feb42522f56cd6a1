// Finds and ends the processes below this one, those that left its group too.
#pragma once

#include <sys/types.h>

#include <vector>

namespace drover {

// From now on, a descendant whose parent ends becomes our child.
void adoptOrphans();

std::vector<pid_t> childProcesses();

// Kills all children but the spared ones, then the orphans that they leave, and waits until they are gone.
void endDescendants(const std::vector<pid_t>& spared = {});

}  // namespace drover
