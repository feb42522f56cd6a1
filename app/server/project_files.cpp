#include "app/server/project_files.h"

#include <algorithm>

#include "app/server/route.h"
#include "system/ascii.h"
#include "system/paths.h"

namespace drover {
namespace {

constexpr size_t kLongestName = 200;
constexpr std::array<std::string_view, 6> kEndings = {".pig", ".sql", ".sh", ".py", ".yaml", ".yml"};

bool isEditable(const Project& project, const Path& path) {
  const auto isScript = [&](const View& view) {
    return view.transformation && view.transformation->scriptFile == path;
  };
  const bool inFolder = isWithin(path, project.root / "views") || isWithin(path, project.root / "scripts");
  return (inFolder && std::ranges::contains(kEndings, path.extension().native())) ||
         std::ranges::any_of(project.views, isScript);
}

}  // namespace

Path editableFile(const Project& project, const std::string& name) {
  const auto isPlain = [](const Path& part) {
    return !part.native().starts_with('.') && part.native().size() <= kLongestName;
  };
  const Path relative(name);
  if (relative.is_relative() && std::ranges::all_of(relative, isPlain) &&
      isEditable(project, project.root / relative)) {
    auto real = std::filesystem::weakly_canonical(project.root / relative);
    if (isWithin(real, project.root) && !isWithin(real, project.root / ".drover") && !std::filesystem::is_symlink(real))
      return real;
  }
  throw Refused(403, "only the project's own definitions and scripts, in views/ and scripts/, can be read or written");
}

Path uploadedFile(const Project& project, const std::string& name) {
  const auto allowed = [](char c) { return isWordCharacter(c) || c == '.' || c == '-'; };
  if (name.empty() || name.size() > kLongestName || name.starts_with('.') || !std::ranges::all_of(name, allowed)) {
    throw Refused(400, "an upload's name has only letters, digits, `_`, `-` and `.`, and starts with no dot");
  }
  return project.settings.state / "uploads" / name;
}

}  // namespace drover
