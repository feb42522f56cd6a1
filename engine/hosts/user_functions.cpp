#include "engine/hosts/user_functions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "diagnostics/suggest.h"
#include "engine/hosts/hosted_function.h"
#include "engine/hosts/languages.h"
#include "engine/storage/locations.h"

namespace drover {
namespace {

using hosts::HostPool;

constexpr std::string_view kBuiltInPackage = "org.apache.pig.builtin.";

bool isPython(std::string_view language) {
  return language == "jython" || language == "streaming_python" || language == "python" ||
         language.ends_with(".JythonScriptEngine") || language.ends_with(".PythonScriptEngine");
}

std::vector<std::string> listIn(const Settings& settings, std::string_view property, char separator) {
  std::vector<std::string> items;
  const auto found = settings.properties.find(property);
  if (found == settings.properties.end()) return items;
  for (const auto item : std::views::split(found->second, separator)) {
    if (!item.empty()) items.emplace_back(item.begin(), item.end());
  }
  return items;
}

// None if there is no such file, or if it lies on a file system that we cannot reach.
std::vector<Path> locate(const Registration& registration, Settings settings) {
  for (const Path& folder : {settings.directory / registration.folder, Path(settings.directory)}) {
    settings.directory = folder;
    try {
      if (auto files = expandGlob(resolveLocation(registration.location, settings)); !files.empty()) return files;
    } catch (const Error&) {
      break;
    }
  }
  return {};
}

struct PythonFile {
  Path path;
  std::string prefix;  // of its functions' names
};

}  // namespace

struct UserFunctions::State {
  Context& context;
  std::vector<Registration> registrations;
  std::vector<PythonFile> pythonFiles;
  std::vector<Path> jars;
  std::vector<std::string> missingJars;
  std::shared_ptr<std::set<Path>> files = std::make_shared<std::set<Path>>();

  std::shared_ptr<HostPool> python, java;
  std::vector<Path> classPath;  // that `java` was started with
  std::deque<Function> functions;
  std::map<std::string, const Function*, std::less<>> found;

  void addJars(const Registration& registration) {
    const auto matches = locate(registration, context.settings);
    if (matches.empty() && !std::ranges::contains(missingJars, registration.location))
      missingJars.push_back(registration.location);
    for (const Path& jar : matches) {
      if (!std::ranges::contains(jars, jar)) jars.push_back(jar);
      if (!std::filesystem::is_directory(jar)) files->insert(jar);
    }
  }

  void addJarsOfProperties() {
    for (const auto& jar : listIn(context.settings, "pig.additional.jars", ':')) addJars({jar});
    for (const auto& jar : listIn(context.settings, "pig.additional.jars.uris", ',')) addJars({jar});
  }

  const Function* keep(std::string_view name, const Path& file, std::string_view member,
                       std::shared_ptr<HostPool> pool) {
    auto note = [files = files](const Path& needed) {
      if (std::error_code ignored; std::filesystem::is_regular_file(needed, ignored)) files->insert(needed);
    };
    return &functions.emplace_back(
        hosts::makeFunction({std::string(name), file, std::string(member), std::move(pool), note}, context));
  }

  std::vector<std::string> namesIn(const PythonFile& file) {
    if (!python) python = std::make_shared<HostPool>(hosts::pythonHost(context.settings));
    Arena arena;
    hosts::Message message("find", arena);
    message.putText(file.path.string());
    const auto subject = "cannot load " + file.path.filename().string();
    return hosts::readTexts(hosts::ask(*python->lease(1), message, subject, Fault::Definition, context, arena));
  }

  // Later files hide earlier ones. A file without a namespace may hide a built-in function, but Python is only started
  // to look if the file has the name in it.
  const Function* findPython(std::string_view name, bool isBuiltIn, std::vector<std::string>& known) {
    for (const PythonFile& file : std::views::reverse(pythonFiles)) {
      if (!name.starts_with(file.prefix)) continue;
      const auto member = name.substr(file.prefix.size());
      if (member.contains('.') || (isBuiltIn && !readFile(file.path).contains(member))) continue;
      for (const auto& defined : namesIn(file)) {
        if (defined == member) return keep(name, file.path, member, python);
        known.push_back(file.prefix + defined);
      }
    }
    return nullptr;
  }

  const Function* findJava(std::string_view name, bool isBuiltIn) {
    const auto inBuiltInPackage = name.starts_with(kBuiltInPackage) ? name.substr(kBuiltInPackage.size()) : name;
    const bool invoker = inBuiltInPackage.starts_with("InvokeFor");
    if (!invoker && (jars.empty() || (isBuiltIn && name.starts_with(kBuiltInPackage)))) return nullptr;
    if (!java || classPath != jars) {
      classPath = jars;
      java = std::make_shared<HostPool>(hosts::javaHost(jars, context.settings));
    }
    Arena arena;
    hosts::Message message("find", arena);
    message.putText(name);
    for (const auto& package : listIn(context.settings, "udf.import.list", ':')) {
      message.putText(fmt::format("{}{}{}", package, package.ends_with('.') ? "" : ".", name));
    }
    if (invoker) message.putText(fmt::format("{}{}", kBuiltInPackage, inBuiltInPackage));
    const Value className =
        hosts::ask(*java->lease(1), message, fmt::format("cannot look for {}", name), Fault::Definition, context, arena)
            .next();
    return className.isNull() ? nullptr : keep(name, {}, className.bytes(), java);
  }

  [[noreturn]] void refuse(std::string_view name, std::vector<std::string> known) const {
    const bool qualified = name.contains('.');
    for (const Function& function : builtInFunctions()) {
      known.push_back(qualified ? function.name : function.name.substr(function.name.rfind('.') + 1));
    }
    std::erase(known, name);
    std::string hint = didYouMean(name, known);
    for (const Function& function : builtInFunctions()) {
      if (hint.empty() && function.name.ends_with(fmt::format(".{}", name)))
        hint = fmt::format("did you mean '{}'?", function.name);
    }
    if (hint.empty() && !missingJars.empty()) {
      hint = fmt::format("it is not built in, and REGISTER found no {}", fmt::join(missingJars, ", "));
    } else if (hint.empty()) {
      hint = registrations.empty() ? "it is not built in: REGISTER the jar or Python file that has it"
                                   : "it is neither built in nor in a registered file";
    }
    throw Error(Fault::Definition, fmt::format("unknown function '{}'", name), {}, hint);
  }
};

UserFunctions::UserFunctions(Context& context) : state_(std::make_unique<State>(context)) {}
UserFunctions::~UserFunctions() = default;

void UserFunctions::add(const Registration& registration) {
  if (registration.language.empty()) {
    state_->addJars(registration);
  } else if (!isPython(registration.language)) {
    throw Error(Fault::Definition, fmt::format("functions in '{}' are not supported", registration.language), {},
                "write them in Python (USING jython or streaming_python) or in Java");
  } else {
    const auto matches = locate(registration, state_->context.settings);
    if (matches.empty())
      throw Error(Fault::Definition, fmt::format("cannot find the Python file '{}'", registration.location));
    for (const Path& file : matches) {
      state_->pythonFiles.push_back({file, registration.nameSpace.empty() ? "" : registration.nameSpace + "."});
      state_->files->insert(file);
    }
  }
  state_->registrations.push_back(registration);
  state_->found.clear();
}

const std::vector<Registration>& UserFunctions::registrations() const { return state_->registrations; }

std::vector<Path> UserFunctions::files() const { return {state_->files->begin(), state_->files->end()}; }

const Function& UserFunctions::find(std::string_view name) {
  if (const auto known = state_->found.find(name); known != state_->found.end()) return *known->second;
  const Settings& settings = state_->context.settings;
  const Function* builtIn = findFunction(name, settings);
  const bool prefersJars = std::ranges::contains(listIn(settings, "drover.functions", ','), "jar");

  std::vector<std::string> known;
  const Function* function = state_->findPython(name, builtIn != nullptr, known);
  if (!function && (!builtIn || prefersJars)) {
    state_->addJarsOfProperties();
    function = state_->findJava(name, builtIn != nullptr);
  }
  if (!function && !builtIn) state_->refuse(name, std::move(known));
  if (!function) return *builtIn;
  state_->found.emplace(name, function);
  return *function;
}

}  // namespace drover
