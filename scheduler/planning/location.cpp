#include "scheduler/planning/location.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <ctime>

#include "engine/storage/locations.h"
#include "system/paths.h"
#include "system/replace.h"
#include "views/partition.h"

namespace drover {
namespace {

constexpr char kPlaceholder = '\1';
constexpr std::string_view kAnyValue = "?*";

ParameterType shownType(const Piece& piece) {
  if (piece.edge == Piece::Edge::None) return piece.type;
  return piece.type == ParameterType::Month ? ParameterType::Date : ParameterType::Hour;
}

std::string formatOf(const Piece& piece) {
  if (!piece.text.empty()) return piece.text;
  const ParameterType type = shownType(piece);
  return type == ParameterType::Month ? "%Y-%m" : type == ParameterType::Date ? "%Y-%m-%d" : "%Y-%m-%dT%H";
}

std::string wildcardFor(const Piece& piece) {
  std::string glob(kAnyValue);
  for (auto folders = std::ranges::count(piece.text, '/'); folders > 0; --folders) glob.append("/").append(kAnyValue);
  return glob;
}

void appendText(Template& path, std::string_view text) {
  if (path.pieces.empty() || path.pieces.back().kind != Piece::Kind::Text) path.pieces.emplace_back();
  path.pieces.back().text += text;
}

Template normalized(const Project& project, const Template& path) {
  const std::string text =
      shortLocation(project, path.render([](const Piece&) { return std::string(1, kPlaceholder); }));
  auto parameters =
      path.pieces | std::views::filter([](const Piece& piece) { return piece.kind != Piece::Kind::Text; });
  auto next = parameters.begin();
  Template result;
  for (const char c : text) {
    c == kPlaceholder&& next != parameters.end() ? result.pieces.push_back(*next++) : appendText(result, {&c, 1});
  }
  return result;
}

}  // namespace

std::string valueInPath(const Piece& piece, const Values& values, const Calendar& calendar) {
  std::string value = piece.render(values, calendar);
  if (piece.type != ParameterType::String) return value;
  if (value == "." || value == "..") return replaceAll(value, ".", "%2E");
  return value.contains('/') || unescapeValue(value) != value ? escapeFolderName(value) : value;
}

std::string valueInGlob(const Piece& piece, const Values& values, const Calendar& calendar) {
  const std::string value = valueInPath(piece, values, calendar);
  return piece.type == ParameterType::String ? replaceAll(escapeGlob(value), ",", "\\,") : value;
}

std::string shortLocation(const Project& project, std::string_view location) {
  return project.shortPath(resolveLocation(location, {.directory = project.root, .mounts = project.settings.mounts}));
}

bool globMatches(std::string_view glob, std::string_view text) {
  std::string pattern;
  int depth = 0;
  for (size_t i = 0; i < glob.size(); ++i) {
    const char c = glob[i];
    if (c == '\\') {
      pattern += glob.substr(i++, 2);
    } else if (c == '{' || (depth > 0 && (c == '}' || c == ','))) {
      pattern += c == '{' ? "@(" : c == '}' ? ")" : "|";
      depth += (c == '{') - (c == '}');
    } else {
      pattern.append(c == '(' || c == ')' || c == '|' ? "\\" : "") += c;
    }
  }
  return glob == text || ::fnmatch(pattern.c_str(), std::string(text).c_str(), FNM_PATHNAME | FNM_EXTMATCH) == 0;
}

bool mayOverlap(const Path& glob, const Path& path) {
  for (const auto& [pattern, name] : std::views::zip(glob, path)) {
    const std::string& part = pattern.native();
    if (std::ranges::count(part, '{') != std::ranges::count(part, '}')) return true;  // the choices span folders
    if (!globMatches(part, name.native())) return false;
  }
  return true;
}

Location::Location(const Project& project, const View& view, const Template& path)
    : project_(project), view_(view), path_(normalized(project, path)) {}

Location::Location(const Project& project, const View& view) : project_(project), view_(view) {
  if (view.location) {
    path_ = normalized(project, *view.location);
    return;
  }
  warehouseFolder_ = project.shortPath(project.settings.warehouse) + "/" + view.name;
  appendText(path_, warehouseFolder_);
  for (const auto& level : view.levels) {
    appendText(path_, "/" + level.field.name + "=");
    const bool derived = !std::ranges::contains(view.parameters, level.field.name, &Parameter::name);
    derived ? appendText(path_, kAnyValue) : path_.pieces.push_back(level.value.pieces[0]);
  }
}

std::string Location::of(const Values& values) const {
  const Calendar& calendar = project_.settings.calendar;
  if (warehouseFolder_.empty())
    return path_.render([&](const Piece& piece) { return valueInGlob(piece, values, calendar); });
  return view_.levels.empty() ? warehouseFolder_ : warehouseFolder_ + "/" + partitionFolder(view_, values, calendar);
}

std::string Location::glob(const PartialValues& values) const {
  Values known;
  for (const auto& value : values) known.push_back(value.value_or(""));
  if (!std::ranges::contains(known, "")) return of(known);
  return path_.render([&](const Piece& piece) {
    if (!values[piece.parameter]) return wildcardFor(piece);
    return warehouseFolder_.empty() ? valueInGlob(piece, known, project_.settings.calendar)
                                    : escapeFolderName(known[piece.parameter]);
  });
}

struct Location::Match {
  Values values;
  std::vector<tm> times;                // the parts of a period may be spread over several pieces
  std::vector<std::string_view> texts;  // what each piece matched
};

bool Location::matchPeriod(size_t index, std::string_view rest, Match& found) const {
  const Piece& piece = path_.pieces[index];
  const std::string text(rest);
  tm& time = found.times[piece.parameter];
  const char* end = ::strptime(text.c_str(), formatOf(piece).c_str(), &time);
  if (!end) return false;
  const ParameterType shown = shownType(piece);
  const std::string hour =
      fmt::format("{:04}-{:02}-{:02}T{:02}", time.tm_year + 1900, time.tm_mon + 1, time.tm_mday, time.tm_hour);
  const auto value = parseOrdinal(shown, hour.substr(0, shown == ParameterType::Month  ? 7
                                                        : shown == ParameterType::Date ? 10
                                                                                       : 13));
  if (value) {
    const Ordinal own = project_.settings.calendar.convert(shown, *value - piece.edgeShift, piece.type).first;
    found.values[piece.parameter] = ordinalText(piece.type, own - piece.shift);
  }
  found.texts[index] = rest.substr(0, end - text.c_str());
  return match(index + 1, rest.substr(end - text.c_str()), found);
}

bool Location::match(size_t index, std::string_view rest, Match& found) const {
  if (index == path_.pieces.size()) {
    if (!rest.empty() || std::ranges::contains(found.values, "")) return false;
    for (const auto& [piece, text] : std::views::zip(path_.pieces, found.texts)) {
      if (piece.kind == Piece::Kind::Text) continue;
      const std::string spelt = warehouseFolder_.empty() ? valueInPath(piece, found.values, project_.settings.calendar)
                                                         : escapeFolderName(found.values[piece.parameter]);
      if (spelt != text) return false;
    }
    return true;
  }
  const Piece& piece = path_.pieces[index];
  if (piece.kind == Piece::Kind::Text && !isGlob(piece.text)) {
    return rest.starts_with(piece.text) && match(index + 1, rest.substr(piece.text.size()), found);
  }
  if (isPeriod(piece.type)) return matchPeriod(index, rest, found);

  const bool isLast = index + 1 == path_.pieces.size();
  for (size_t length = isLast ? rest.size() : 0; length <= rest.size(); ++length) {
    const auto text = found.texts[index] = rest.substr(0, length);
    if (piece.kind == Piece::Kind::Text) {
      if (!globMatches(piece.text, text)) continue;
    } else {
      if (text.contains('/')) return false;
      auto value = canonicalValue(piece.type, unescapeValue(text));
      if (!value) continue;
      if (piece.shift != 0) value = ordinalText(piece.type, *parseOrdinal(piece.type, *value) - piece.shift);
      found.values[piece.parameter] = *value;
    }
    if (match(index + 1, rest.substr(length), found)) return true;
  }
  return false;
}

std::optional<Values> Location::parse(std::string_view path) const {
  const size_t count = view_.parameters.size();
  Match found{Values(count), std::vector<tm>(count, tm{.tm_mday = 1}),
              std::vector<std::string_view>(path_.pieces.size())};
  return match(0, path, found) ? std::optional(std::move(found.values)) : std::nullopt;
}

std::map<std::string, std::vector<Path>> Location::deliveries() const {
  std::map<std::string, std::vector<Path>> delivered;
  const std::string all = globOfAll();
  const size_t fixed = fixedStart(all).size();
  for (auto& path : expandGlob(project_.root / all)) {
    const std::string shown = project_.shortPath(path);
    const auto matched = "/" + shown.substr(std::min(fixed, shown.size()));
    if (matched.contains("/.") || matched.contains("/_")) continue;
    if (const auto values = parse(shown)) delivered[keyOf(*values)].push_back(std::move(path));
  }
  return delivered;
}

}  // namespace drover
