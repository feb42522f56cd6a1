#include "scheduler/planning/territory.h"

#include <fmt/format.h>

#include "scheduler/planning/location.h"
#include "system/paths.h"

namespace drover {
namespace {

Path withoutLinks(const Path& path) {
  std::error_code error;
  const Path real = std::filesystem::weakly_canonical(path, error);
  return error ? path : normalPath(real);
}

bool isStrictlyWithin(const Path& path, const Path& folder) { return path != folder && isWithin(path, folder); }

}  // namespace

void Territory::claim(const Path& glob, const std::string& what, bool isInput) {
  const std::string_view start = fixedStart(glob.native());
  const Path folder = normalPath(project_.root / start),
             rest = Path(glob.native().substr(start.size())).relative_path();
  for (const Path& base : std::set{folder, withoutLinks(folder)})
    claims_.push_back({normalPath(base / rest), what, isInput});
}

const Territory::Claim* Territory::claimOn(const Path& path, bool withInputs) {
  if (claims_.empty()) {
    for (const auto* name : {"views", "drover.yaml", ".git"}) claim(name, "the project's definitions");
    claim(".drover", "the project's state");
    claim(project_.shortPath(project_.settings.warehouse), "the warehouse");
    claim("warehouse", "the warehouse");
    for (const Yaml& environment : Yaml(*project_.settings.file)["environments"].entries()) {
      const Yaml warehouse = environment["warehouse"];
      claim(warehouse ? warehouse.text() : "warehouse-" + environment.key(), "another environment's warehouse");
    }
    for (const auto& view : project_.views) {
      if (view.location) claim(Location(project_, view).globOfAll(), "the data of " + view.name);
      for (const auto& input : view.inputs)
        claim(Location(project_, view, input.value).globOfAll(), "an input of " + view.name, true);
      if (!view.transformation) continue;
      const Path& script = view.transformation->scriptFile;
      if (!script.empty() && !isWithin(script, project_.root / "views"))
        claim(project_.shortPath(script), "the script of " + view.name);
    }
  }
  const Path real = withoutLinks(path);
  const auto found = std::ranges::find_if(claims_, [&](const Claim& claim) {
    if (claim.isInput && !withInputs) return false;
    return mayOverlap(claim.glob, path) || mayOverlap(claim.glob, real) ||
           (isGlob(path.native()) && mayOverlap(path, claim.glob));
  });
  return found == claims_.end() ? nullptr : &*found;
}

void Territory::checkWrite(const Path& path, const Span& span) {
  const Claim* claim = claimOn(path, false);
  if (!claim) return;
  throw Error(Fault::Definition,
              fmt::format("a view may not change {}: that is part of {}", project_.shortPath(path), claim->what), span,
              "store into '${this.fullPath}', and list any further view under `outputs`");
}

void Territory::checkDeletion(const Path& path, const Span& span, const Watches& inputs) {
  const auto refuse = [&](std::string_view why) {
    throw Error(Fault::Definition, fmt::format("refusing to delete {}: {}", path.string(), why), span);
  };
  if (const Claim* claim = claimOn(path, true)) refuse("it overlaps " + claim->what);
  const Path real = withoutLinks(path);
  if (!isStrictlyWithin(real, project_.root) &&
      !isStrictlyWithin(real, withoutLinks(std::filesystem::temp_directory_path()))) {
    refuse("it is not inside the project or the temporary folder");
  }
  // Only locations that start as the path does, or with a wildcard, can overlap it.
  for (const std::string& location : std::set{project_.shortPath(path), project_.shortPath(real)}) {
    const std::string top = location.substr(0, location.find('/', 1));
    for (const std::string& start : {top, std::string("*"), std::string("{")}) {
      for (auto each = inputs.all().lower_bound({start, Sight::Data});
           each != inputs.all().end() && each->first.first.starts_with(start); ++each) {
        if (mayOverlap(each->first.first, location)) refuse("it overlaps the input " + each->first.first);
      }
    }
  }
}

}  // namespace drover
