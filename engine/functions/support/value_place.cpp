#include "engine/functions/support/value_place.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "system/ascii.h"
#include "system/paths.h"

namespace drover {
namespace {

constexpr size_t kBlockBytes = size_t{1} << 20;
constexpr uint64_t kMostBytes = uint64_t{1} << 30;

std::optional<size_t> findWhole(std::string_view lines, std::string_view value) {
  for (size_t at = 0; at < lines.size(); ++at) {
    const auto* found = static_cast<const char*>(memmem(&lines[at], lines.size() - at, value.data(), value.size()));
    if (found == nullptr) break;
    at = found - lines.data();
    const size_t end = at + value.size();
    if ((at == 0 || !isWordCharacter(lines[at - 1])) && (end == lines.size() || !isWordCharacter(lines[end])))
      return at;
  }
  return std::nullopt;
}

std::optional<uint64_t> lineOf(const File& file, std::string_view value, uint64_t& budget) {
  std::string block(kBlockBytes, '\0');
  for (uint64_t offset = 0, line = 1; budget > 0;) {
    std::string_view lines(block.data(), file.readAt(offset, block.data(), block.size()));
    budget -= std::min<uint64_t>(budget, lines.size());
    if (lines.empty() || lines.contains('\0')) break;  // compressed, or not text
    if (lines.size() == block.size() && lines.contains('\n')) lines = lines.substr(0, lines.rfind('\n') + 1);
    const auto at = findWhole(lines, value);
    line += std::ranges::count(lines.substr(0, at.value_or(lines.size())), '\n');
    if (at) return line;
    offset += lines.size();
  }
  return std::nullopt;
}

}  // namespace

std::string placeOfValue(std::string_view value, const Context& context) {
  uint64_t budget = kMostBytes;
  for (const auto& path : context.inputs()) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) continue;  // the script may have removed it
    if (const auto line = lineOf(File::openForReading(path), value, budget)) {
      const Path& directory = context.settings.directory;
      return fmt::format("{}:{}", (isWithin(path, directory) ? path.lexically_relative(directory) : path).string(),
                         *line);
    }
  }
  return {};
}

}  // namespace drover
