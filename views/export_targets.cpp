#include "views/export_targets.h"

#include <fmt/format.h>

#include <cstdlib>

#include "system/ascii.h"
#include "system/paths.h"
#include "views/exports.h"
#include "views/view_links.h"

namespace drover {
namespace {

// The same for two exports that would write to one place, as far as their text and the secrets tell.
std::pair<std::string, std::string> placeOf(const Export& definition, const Project& project) {
  std::string target = definition.target.render([](const Piece& piece) -> std::string {
    const char* secret = piece.kind == Piece::Kind::Secret ? std::getenv(piece.text.c_str()) : nullptr;
    return secret ? secret : fmt::format("${{{}:{}}}", nameOf(piece.type), piece.text);
  });
  if (definition.kind != Export::Kind::Postgres) target = normalPath(project.root / target);
  const std::string table = lowerCase(definition.table);
  return {target, table.empty() || table.contains('.') ? table : "public." + table};
}

}  // namespace

void checkExportTargets(Project& project) {
  std::map<std::pair<std::string, std::string>, Span> taken;
  for (View& view : project.views) {
    for (const Export& definition : view.broken ? std::vector<Export>() : readExports(view, project)) {
      if (!definition.applies || definition.kind == Export::Kind::Shell) continue;
      const auto [first, isFree] = taken.emplace(placeOf(definition, project), definition.span);
      if (isFree) continue;
      const std::string_view what = definition.writesFiles() ? "file" : "table";
      const Error error(
          Fault::Definition, fmt::format("the export at {} writes this {} too", first->second.place(), what),
          definition.span, fmt::format("each would erase the other's rows: give it a {} of its own", what));
      addProblem(project, view, error);
    }
  }
}

}  // namespace drover
