// How the Python and Java hosts are started.
#pragma once

#include <string_view>
#include <vector>

#include "engine/hosts/host.h"

namespace drover {

extern const std::string_view kPythonHost;  // a zip archive of python/

namespace hosts {

HostProgram pythonHost(const Settings& settings);
HostProgram javaHost(const std::vector<Path>& jars, const Settings& settings);

// A property's value or else an environment variable's, or "" if neither is set.
std::string configured(const Settings& settings, std::string_view property, const char* variable);

}  // namespace hosts
}  // namespace drover
