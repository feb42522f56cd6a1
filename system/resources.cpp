#include "system/resources.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace drover {
namespace {

// The folders of this process's control group and its ancestors, each of which may set a limit.
std::vector<std::filesystem::path> controlGroups() {
  std::vector<std::filesystem::path> folders{"/sys/fs/cgroup"};
  std::ifstream list("/proc/self/cgroup");
  for (std::string line; std::getline(list, line);) {
    if (!line.starts_with("0::/")) continue;
    for (const auto& name : std::filesystem::path(line.substr(4))) folders.push_back(folders.back() / name);
  }
  return folders;
}

}  // namespace

unsigned availableCores() {
  cpu_set_t set;
  unsigned cores = ::sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : ::sysconf(_SC_NPROCESSORS_ONLN);
  for (const auto& folder : controlGroups()) {
    uint64_t quota = 0, period = 0;
    if (std::ifstream(folder / "cpu.max") >> quota >> period && period > 0) {
      cores = std::min<uint64_t>(cores, (quota + period - 1) / period);
    }
  }
  return std::max(cores, 1U);
}

uint64_t availableMemory() {
  uint64_t bytes = static_cast<uint64_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE);
  for (const auto& folder : controlGroups()) {
    for (const char* name : {"memory.max", "memory/memory.limit_in_bytes"}) {
      if (uint64_t limit = 0; std::ifstream(folder / name) >> limit) bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

std::optional<uint64_t> parseByteSize(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  if (error != std::errc() || !(number > 0)) return std::nullopt;
  std::string unit;
  for (const char c : std::string_view(end, text.end())) {
    if (c != ' ') unit += static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  }
  if (!unit.empty() && unit != "B") {
    const size_t power = std::string_view("KMGT").find(unit[0]);
    const auto rest = std::string_view(unit).substr(1);
    if (power == std::string_view::npos || (!rest.empty() && rest != "B" && rest != "IB")) return std::nullopt;
    number = std::ldexp(number, static_cast<int>(10 * (power + 1)));
  }
  if (number >= 0x1p62) return std::nullopt;
  return static_cast<uint64_t>(number);
}

}  // namespace drover
