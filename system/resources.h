// How much of the machine this process may use.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace drover {

// Both respect the limits of the process's control group.
unsigned availableCores();
uint64_t availableMemory();

// Reads a size such as "512MB", "1.5 GiB" or "2g". Units are powers of 1024.
std::optional<uint64_t> parseByteSize(std::string_view text);

}  // namespace drover
