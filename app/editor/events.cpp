#include "app/editor/events.h"

#include <fmt/format.h>

#include "app/editor/answers.h"

namespace drover {

void JobEvents::send(const Json& event) {
  const std::lock_guard lock(mutex_);
  pipe_.write(event.text() + "\n");
}

Observer JobEvents::observer(const Project& project, const std::atomic<bool>& cancelled) {
  const auto print = [this, &project](std::string_view text) {
    send(Json::object({{"log", project.mask(std::string(text))}}));
  };
  const auto progress = [this, shown = -1](double fraction) mutable {
    const int percent = static_cast<int>(fraction * 100);
    if (std::exchange(shown, percent) != percent) send(Json::object({{"progress", fraction}}));
  };
  return {print, [print](std::string_view message) { print(std::string(message) + "\n"); }, progress, &cancelled};
}

Json rowsJson(std::vector<TableField> columns, const TextRows& rows, bool more, const Project& project) {
  Json::Array items;
  for (const auto& row : rows) {
    while (columns.size() < row.size()) columns.push_back({fmt::format("${}", columns.size())});
    Json::Array cells;
    for (const auto& cell : row) cells.push_back(cell ? Json(project.mask(*cell)) : Json());
    items.emplace_back(std::move(cells));
  }
  return Json::object({{"columns", fieldsJson(columns)}, {"more", more}}).set("rows", std::move(items));
}

}  // namespace drover
