#include "engine/hosts/languages.h"

#include <fmt/format.h>

#include <cstdlib>
#include <sstream>

namespace drover {

extern const std::string_view kJavaHost, kJavaLibraries;

namespace hosts {
namespace {

std::string javaProgram(const Settings& settings) {
  if (auto chosen = configured(settings, "drover.java", "DROVER_JAVA"); !chosen.empty()) return chosen;
  const char* home = std::getenv("JAVA_HOME");
  return home && std::filesystem::exists(Path(home) / "bin/java") ? (Path(home) / "bin/java").string() : "java";
}

}  // namespace

std::string configured(const Settings& settings, std::string_view property, const char* variable) {
  if (const auto found = settings.properties.find(property); found != settings.properties.end()) return found->second;
  const char* value = std::getenv(variable);
  return value ? value : "";
}

HostProgram pythonHost(const Settings& settings) {
  std::string python = configured(settings, "drover.python", "DROVER_PYTHON");
  if (python.empty()) python = "python3";
  return {"Python",
          "install Python 3.10 or later, or name it in the property drover.python",
          {{"host.zip", kPythonHost}},
          [python, directory = settings.directory](const Path& folder) {
            // One seed, so that the order of a set is the same in every process and run.
            return ProcessOptions{
                {python, "-B", "-X", "utf8", folder / "host.zip"}, directory, {{"PYTHONHASHSEED", "0"}}};
          }};
}

HostProgram javaHost(const std::vector<Path>& jars, const Settings& settings) {
  const uint64_t megabytes = std::max<uint64_t>(256, (settings.memory >> 20) / std::max(settings.threads, 1U));
  std::vector<std::string> command{javaProgram(settings),
                                   "-XX:+UseSerialGC",
                                   "-XX:-UsePerfData",
                                   "-Xss16m",
                                   "-Xms96m",
                                   fmt::format("-Xmx{}m", megabytes),
                                   "-Dfile.encoding=UTF-8"};
  std::istringstream options(configured(settings, "drover.java.options", "DROVER_JAVA_OPTIONS"));
  for (std::string option; options >> option;) command.push_back(option);
  return {"Java",
          "install Java 8 or later, or name it in the property drover.java",
          {{"host.jar", kJavaHost}, {"libraries.jar", kJavaLibraries}},
          [command, jars, directory = settings.directory](const Path& folder) {
            std::string classes = folder / "host.jar";
            for (const Path& jar : jars) classes += ":" + jar.string();
            classes += ":" + (folder / "libraries.jar").string();
            ProcessOptions options{command, directory};
            options.arguments.insert(options.arguments.end(), {"-cp", classes, "drover.host.Main"});
            return options;
          }};
}

}  // namespace hosts
}  // namespace drover
