// Sets of names that outlive the daemon, in a small JSON file.
#pragma once

#include <map>
#include <set>
#include <string>

#include "system/file.h"

namespace drover {

using NameSets = std::map<std::string, std::set<std::string>>;

NameSets loadNameSets(const Path& file);  // none if there is no such file
void saveNameSets(const Path& file, const NameSets& sets);

}  // namespace drover
