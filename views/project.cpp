#include "views/project.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "system/ascii.h"
#include "system/file_stamp.h"
#include "system/parallel.h"
#include "system/paths.h"
#include "system/replace.h"
#include "system/resources.h"
#include "views/settings_reader.h"
#include "views/view_links.h"
#include "views/view_reader.h"
#include "views/yaml_cache.h"

namespace drover {
namespace {

constexpr int kDeepestFolder = 8;
constexpr size_t kViewsPerThread = 64;

struct ViewFile {
  std::string name;
  std::string path;  // from the root
};

void findViewFiles(const Path& root, const std::string& folder, int depth, std::vector<ViewFile>& files) {
  for (const auto& entry : listFolder((root / folder).c_str())) {
    if (entry.name.starts_with('.') || entry.name.starts_with('#')) continue;  // editors leave these
    std::string path = folder + "/" + entry.name;
    const std::string lower = lowerCase(entry.name);
    if (lower.ends_with(".yaml") || lower.ends_with(".yml")) {
      const size_t start = std::string_view("views/").size();
      files.push_back({(depth == 0 ? "default/" : "") + path.substr(start, path.rfind('.') - start), std::move(path)});
    } else if (!entry.isRegular && !entry.name.starts_with('_') && depth < kDeepestFolder) {
      findViewFiles(root, path, depth + 1, files);
    }
  }
}

void checkName(const std::vector<ViewFile>& files, size_t index) {
  const ViewFile& file = files[index];
  const auto fail = [&](const std::string& message, std::string hint) {
    throw Error(Fault::Definition, message, Span{makeSource(file.path, "")}, std::move(hint));
  };
  if (std::ranges::count(file.name, '/') > 1) {
    fail("this file lies too deep to be a view",
         "a view is views/PACKAGE/NAME.yaml; folders that start with _ are skipped");
  }
  if (!std::ranges::all_of(file.name,
                           [](char c) { return isWordCharacter(c) || c == '/' || c == '-' || (c & 0x80); })) {
    fail(fmt::format("'{}' cannot be a view's name", file.name), "use letters, digits, _ and -");
  }
  if (index > 0 && files[index - 1].name == file.name) {
    fail(fmt::format("{} is declared in {} already", file.name, files[index - 1].path), "");
  }
}

void noteSecrets(std::string_view text, std::set<std::string>& values) {
  constexpr std::string_view kPrefix = "secret.";
  if (!text.contains(kPrefix)) return;
  for (auto reference : referencesIn(text)) {
    reference = trimmed(reference);
    if (!reference.starts_with(kPrefix)) continue;
    const char* found = std::getenv(std::string(trimmed(reference.substr(kPrefix.size()))).c_str());
    if (!found) continue;
    // Logs are masked line by line.
    for (const auto line : std::views::split(std::string_view(found), '\n')) {
      const auto value = trimmed(std::string_view(line));
      if (value.empty()) continue;
      // As it is, and as a shell, SQL, Pig and JSON quote it.
      const std::string escaped = replaceAll(value, "\\", "\\\\");
      values.insert({std::string(value), replaceAll(value, "'", R"('\'')"), replaceAll(value, "'", "''"),
                     replaceAll(escaped, "'", "\\'"), replaceAll(escaped, "\"", "\\\"")});
    }
  }
}

std::vector<std::string> secretsOf(const Project& project) {
  std::set<std::string> values;
  noteSecrets(project.settings.file->source->text, values);
  for (const auto& [name, value] : project.settings.vars) noteSecrets(value, values);
  for (const auto& view : project.views) {
    noteSecrets(view.file->source->text, values);
    if (view.transformation && view.transformation->script) noteSecrets(view.transformation->script->text, values);
  }
  std::vector<std::string> secrets(values.begin(), values.end());
  std::ranges::sort(secrets, std::greater(), &std::string::size);
  return secrets;
}

}  // namespace

const View* Project::findView(std::string_view name) const {
  const auto found = std::ranges::lower_bound(views, name, {}, &View::name);
  return found != views.end() && found->name == name ? &*found : nullptr;
}

const View* Project::findTable(std::string_view name) const {
  const auto found = tables.find((name.contains('.') ? "" : "default.") + lowerCase(name));
  return found == tables.end() ? nullptr : found->second;
}

void Project::requireValid() const {
  if (!problems.empty()) throw Error(Fault::Definition, problems);
}

std::string Project::shortPath(const Path& path) const {
  if (!isWithin(path, root)) return path;
  const size_t start = root.native().size() + (root.has_filename() ? 1 : 0);
  return start < path.native().size() ? path.native().substr(start) : ".";
}

std::string Project::mask(std::string text) const {
  for (const auto& secret : secrets) text = replaceAll(text, secret, "***");
  return text;
}

std::vector<Diagnostic> Project::mask(std::vector<Diagnostic> diagnostics) const {
  for (auto& each : diagnostics) {
    each.message = mask(std::move(each.message));
    each.hint = mask(std::move(each.hint));
  }
  return diagnostics;
}

std::optional<Path> findProjectRoot(const Path& directory) {
  for (Path folder = directory;; folder = folder.parent_path()) {
    if (examineFile((folder / "drover.yaml").c_str())) return folder;
    if (!folder.has_relative_path()) return std::nullopt;
  }
}

Path requireProjectRoot(const Path& directory) {
  const auto root = findProjectRoot(directory);
  if (!root) {
    throw Error(Fault::Definition, "there is no drover.yaml in " + directory.string() + " or above it", {},
                "`drover init` starts a project");
  }
  return *root;
}

std::shared_ptr<const Project> loadProject(const ProjectOptions& options) {
  auto project = std::make_shared<Project>(options.root, options.environment, readSettings(options));
  std::vector<ViewFile> files;
  findViewFiles(options.root, "views", 0, files);
  std::ranges::stable_sort(files, {}, &ViewFile::name);

  YamlCache cache(options.root, options.root / ".drover/cache/views", files.size());
  project->views.resize(files.size());
  std::vector<std::optional<Error>> errors(files.size());
  const unsigned threads = files.size() < kViewsPerThread ? 1 : availableCores();
  parallelFor(files.size(), threads, [&](size_t index) {
    View& view = project->views[index];
    view.index = index;
    view.name = view.table = files[index].name;
    view.table[view.table.find('/')] = '.';
    try {
      checkName(files, index);
      view.file = cache.load(files[index].path);
      readView(view, *project);
    } catch (const Error& error) {
      errors[index] = error;
      if (!view.file) view.file = std::make_shared<const YamlFile>(makeSource(files[index].path, ""));
    }
  });
  cache.save();

  for (View& view : project->views) {
    if (errors[view.index]) addProblem(*project, view, *errors[view.index]);
  }
  linkViews(*project);
  project->secrets = secretsOf(*project);
  return project;
}

}  // namespace drover
