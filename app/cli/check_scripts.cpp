#include "app/cli/check_scripts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "engine/pig/job.h"
#include "engine/pig/outline.h"
#include "system/ascii.h"

namespace drover {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostCauses = 30;

std::set<Path> findScripts(const std::vector<Path>& paths, const Path& directory) {
  std::set<Path> scripts;
  for (const auto& given : paths) {
    const Path path = (directory / given).lexically_normal();
    if (!fs::exists(path)) throw Error(Fault::Definition, "no such file or folder: " + given.string());
    if (!fs::is_directory(path)) {
      scripts.insert(path);
      continue;
    }
    for (const auto& entry : fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied)) {
      if (entry.is_regular_file() && lowerCase(entry.path().extension().native()) == ".pig")
        scripts.insert(entry.path());
    }
  }
  return scripts;
}

PigOutline outlineOf(PigRunner& runner, const Path& script, const std::string& name, const JobSetup& setup) {
  try {
    auto outline = runner.outline({makeSource(name, readFile(script)), script.parent_path()}, setup);
    // Parameters come with the command line that runs the script.
    std::erase_if(outline.errors,
                  [](const Diagnostic& error) { return error.message.starts_with("undefined parameter"); });
    return outline;
  } catch (const Error& error) {
    return {.errors = error.diagnostics()};
  }
}

std::string scriptCount(size_t count) { return fmt::format("{} script{}", count, count == 1 ? "" : "s"); }

}  // namespace

bool checkPigScripts(const std::vector<Path>& paths, const JobSetup& setup,
                     const std::function<void(std::string_view)>& print) {
  const auto scripts = findScripts(paths, setup.settings.directory);
  if (scripts.empty()) throw Error(Fault::Definition, "there are no .pig files to check");
  PigRunner runner;
  std::map<std::string, std::set<std::string>> causes;  // the scripts that each stops
  size_t failing = 0;
  for (const auto& script : scripts) {
    const std::string name = script.lexically_proximate(setup.settings.directory);
    const auto outline = outlineOf(runner, script, name, setup);
    for (const auto& error : outline.errors) {
      print(error.render());
      causes[error.message].insert(name);
    }
    for (const auto& warning : outline.warnings) print(warning.render("warning"));
    const auto needs =
        outline.parameters.empty() ? "" : fmt::format(", given the parameters {}", fmt::join(outline.parameters, ", "));
    print(outline.errors.empty() ? fmt::format("{}: will run{}\n", name, needs)
                                 : fmt::format("{}: will not run\n", name));
    failing += outline.errors.empty() ? 0 : 1;
  }
  print(fmt::format("\n{} of {} will run\n", scripts.size() - failing, scriptCount(scripts.size())));
  if (failing == 0 || scripts.size() == 1) return failing == 0;

  std::vector<std::pair<std::string, std::set<std::string>>> ranked(causes.begin(), causes.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& cause) { return cause.second.size(); });
  print("\nWhat stops the others, most common first:\n");
  for (const auto& [message, names] : ranked | std::views::take(kMostCauses)) {
    print(fmt::format("{:>12}  {} ({}{})\n", scriptCount(names.size()), message, *names.begin(),
                      names.size() > 1 ? ", .." : ""));
  }
  if (ranked.size() > kMostCauses) print(fmt::format("and {} rarer causes\n", ranked.size() - kMostCauses));
  return false;
}

}  // namespace drover
