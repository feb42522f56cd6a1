#include "app/editor/answers.h"

#include "views/pattern.h"

namespace drover {

Json diagnosticsJson(const std::vector<Diagnostic>& diagnostics, const Project& project) {
  Json::Array items;
  for (const auto& each : diagnostics) {
    auto item = Json::object({{"message", project.mask(each.message)},
                              {"hint", project.mask(each.hint)},
                              {"text", project.mask(each.render())}});
    // A mistake inside a macro is shown where the script calls it.
    const Span* span = &each.span;
    while (span->calledFrom) span = span->calledFrom.get();
    if (*span)
      item.set("file", span->source->name)
          .set("line", span->line())
          .set("column", span->column())
          .set("length", span->length);
    items.push_back(std::move(item));
  }
  return items;
}

Json failureJson(const std::exception& error, const Project& project) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  return Json::object(
      {{"error", project.mask(error.what())}, {"detail", project.mask(ours ? ours->render() : error.what())}});
}

Json fieldsJson(const std::vector<TableField>& fields) {
  Json::Array items;
  for (const auto& field : fields) {
    auto& item = items.emplace_back(Json::object({{"name", field.name}, {"type", field.type.text()}}));
    if (!field.description.empty()) item.set("description", field.description);
  }
  return items;
}

const View& requireView(const Project& project, std::string_view name) {
  const auto named = viewsNamedBy(project, name);
  if (named.views.size() != 1 || !named.valueParts.empty())
    throw Error(Fault::Definition, "this needs the name of one view");
  return *named.views.front();
}

}  // namespace drover
