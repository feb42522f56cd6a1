#include "views/pattern.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <limits>

#include "diagnostics/suggest.h"
#include "system/ascii.h"
#include "views/partition.h"

namespace drover {
namespace {

constexpr Ordinal kOpenStart = std::numeric_limits<Ordinal>::min(), kOpenEnd = std::numeric_limits<Ordinal>::max();

Error tooManyPartitions() {
  return {Fault::Definition,
          fmt::format("that makes more than {} partitions", kMaxPartitions),
          {},
          "narrow the range, or use a longer period"};
}

Error badValue(const View& view, const Parameter& parameter, std::string_view text) {
  constexpr std::string_view kExamples[] = {"a string has 1 to 200 bytes", "write a whole number",
                                            "write it like 2024-01-31T07", "write it like 2024-01-31, or today-1",
                                            "write it like 2024-01"};
  return {Fault::Definition,
          fmt::format("'{}' is no value for the {} parameter '{}' of {}", text, nameOf(parameter.type), parameter.name,
                      view.name),
          {},
          std::string(kExamples[static_cast<size_t>(parameter.type)])};
}

void addTerm(ValueSet& set, const View& view, const Parameter& parameter, std::string_view term,
             const Calendar& calendar, int64_t now) {
  if (parameter.type == ParameterType::String) {
    const auto value = canonicalValue(parameter.type, unescapeValue(term));
    if (!value) throw badValue(view, parameter, term);
    return set.strings.push_back(*value);
  }
  const auto ends = splitPattern(term, "..");
  const auto resolve = [&](std::string_view text, Ordinal open) {
    if (text.empty() && ends.size() == 2) return OrdinalRange{open, open};
    const auto range = calendar.resolve(parameter.type, trimmed(text), now);
    if (!range || ends.size() > 2) throw badValue(view, parameter, range ? term : text);
    return *range;
  };
  const OrdinalRange range{resolve(ends.front(), kOpenStart).first, resolve(ends.back(), kOpenEnd).last};
  if (range.first > range.last) throw Error(Fault::Definition, fmt::format("the range {} runs backwards", term));
  set.ranges.push_back(range);
}

Selection parseSelection(const View& view, const NamedViews& named, const Calendar& calendar, int64_t now) {
  Selection selection = Selection::whole(view);
  selection.byName = named.byName;
  for (size_t i = 0; i < named.valueParts.size(); ++i) {
    if (named.valueParts[i] == "*") continue;
    if (i >= view.parameters.size()) {
      throw Error(Fault::Definition,
                  fmt::format("{} has {} parameter{}, so '{}' is one value too many", view.name, view.parameters.size(),
                              view.parameters.size() == 1 ? "" : "s", named.valueParts[i]));
    }
    const Parameter& parameter = view.parameters[i];
    ValueSet& set = selection.parts[i];
    set.all = false;
    for (const auto term : splitPattern(named.valueParts[i], ",")) addTerm(set, view, parameter, term, calendar, now);
  }
  return selection;
}

bool matchesName(std::string_view part, std::string_view name) {
  return std::ranges::any_of(splitPattern(part, ","), [&](std::string_view choice) {
    return ::fnmatch(std::string(choice).c_str(), std::string(name).c_str(), 0) == 0;
  });
}

// Views are sorted, so those of a package stand together.
std::span<const View> viewsOfPackage(const Project& project, std::string_view package) {
  const auto from = [&](char next) {
    return std::ranges::lower_bound(project.views, std::string(package) + next, {}, &View::name);
  };
  return {from('/'), from('/' + 1)};
}

[[noreturn]] void noSuchView(const Project& project, std::string_view name) {
  std::vector<std::string> known;
  std::string hint;
  for (const auto& view : project.views) {
    known.push_back(view.name);
    if (view.name.ends_with(fmt::format("/{}", name))) hint = fmt::format("did you mean '{}'?", view.name);
  }
  if (hint.empty()) hint = didYouMean(name, known);
  throw Error(Fault::Definition, fmt::format("unknown view '{}'", name), {},
              hint.empty() ? "a view is named package/view, after its file views/package/view.yaml" : hint);
}

OrdinalRange evaluate(const Template& term, const View& view, const Parameter& parameter, const Values& values,
                      const Calendar& calendar, int64_t now) {
  if (term.pieces.size() == 1 && term.pieces[0].kind == Piece::Kind::Parameter && term.pieces[0].text.empty()) {
    const Piece& piece = term.pieces[0];
    if (isPeriod(piece.type) && isPeriod(parameter.type)) return piece.periods(values, parameter.type, calendar);
  }
  const std::string text = term.render(values, calendar);
  const auto range = calendar.resolve(parameter.type, text, now);
  if (!range) throw badValue(view, parameter, text);
  return *range;
}

}  // namespace

ValueSet ValueSet::declaredBy(const Parameter& parameter, const Calendar& calendar, int64_t now) {
  ValueSet set{.all = parameter.values.empty() && parameter.from.empty() && parameter.to.empty()};
  if (parameter.type == ParameterType::String) {
    set.strings = parameter.values;
  } else if (!parameter.values.empty()) {
    for (const auto& value : parameter.values) set.ranges.push_back(*calendar.resolve(parameter.type, value, now));
  } else if (!set.all) {
    set.ranges.push_back(
        {parameter.from.empty() ? kOpenStart : calendar.resolve(parameter.type, parameter.from, now)->first,
         parameter.to.empty() ? kOpenEnd : calendar.resolve(parameter.type, parameter.to, now)->last});
  }
  return set;
}

bool ValueSet::contains(ParameterType type, std::string_view value) const {
  if (type == ParameterType::String) return all || std::ranges::contains(strings, value);
  const auto ordinal = parseOrdinal(type, value);
  if (!ordinal) return false;
  return all || std::ranges::any_of(ranges, [&](const auto& r) { return r.first <= *ordinal && *ordinal <= r.last; });
}

bool ValueSet::isFinite() const {
  return !all &&
         std::ranges::none_of(ranges, [](const auto& r) { return r.first == kOpenStart || r.last == kOpenEnd; });
}

Values ValueSet::list(ParameterType type) const {
  Values values = strings;
  for (const auto& range : ranges) {
    if (range.last < range.first) continue;
    if (static_cast<uint64_t>(range.last) - range.first >= kMaxPartitions - values.size()) throw tooManyPartitions();
    for (Ordinal value = range.first; value <= range.last; ++value) values.push_back(ordinalText(type, value));
  }
  return values;
}

bool Selection::contains(std::string_view key) const {
  const Values values = valuesOf(key);
  if (values.size() != parts.size()) return false;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (!parts[i].contains(view->parameters[i].type, values[i])) return false;
  }
  return true;
}

std::vector<std::string_view> splitPattern(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  size_t start = 0;
  for (size_t at = 0; at < text.size();) {
    if (text.substr(at).starts_with("${")) {
      at = std::min(text.find('}', at), text.size());
    } else if (text.substr(at).starts_with(separator)) {
      parts.push_back(text.substr(start, at - start));
      start = at += separator.size();
    } else {
      ++at;
    }
  }
  parts.push_back(text.substr(start));
  return parts;
}

NamedViews viewsNamedBy(const Project& project, std::string_view pattern) {
  if (pattern.ends_with('/')) pattern.remove_suffix(1);
  const auto parts = splitPattern(pattern, "/");
  const auto package = parts[0], name = parts.size() > 1 ? parts[1] : "*";
  const auto result = [&](std::vector<const View*> views, bool byName, size_t used) {
    return NamedViews{std::move(views), byName, {parts.begin() + std::min(used, parts.size()), parts.end()}};
  };
  const std::string fullName = fmt::format("{}/{}", package, name);
  if (const View* view = project.findView(fullName)) return result({view}, true, 2);

  std::vector<const View*> views;
  for (const auto& view :
       package.find_first_of("*,") == package.npos ? viewsOfPackage(project, package) : project.views) {
    const std::string_view full = view.name;
    const size_t slash = full.find('/');
    if (matchesName(package, full.substr(0, slash)) && matchesName(name, full.substr(slash + 1)))
      views.push_back(&view);
  }
  if (const View* table = project.findTable(package); table && views.empty()) return result({table}, true, 1);
  if (views.empty() && package != "*") noSuchView(project, parts.size() > 1 ? fullName : package);
  if (views.empty() && name != "*") noSuchView(project, fullName);
  for (const auto choice : splitPattern(name, ",")) {
    const auto isIt = [&](const View* view) { return view->name.ends_with(fmt::format("/{}", choice)); };
    if (!choice.contains('*') && std::ranges::none_of(views, isIt))
      noSuchView(project, fmt::format("{}/{}", package, choice));
  }
  return result(std::move(views), !name.contains('*'), 2);
}

std::vector<Selection> parsePatterns(const Project& project, const std::vector<std::string>& patterns, int64_t now) {
  std::vector<Selection> selections;
  if (patterns.empty()) {
    for (const auto& view : project.views) selections.push_back(Selection::whole(view));
  }
  for (const auto& pattern : patterns) {
    const NamedViews named = viewsNamedBy(project, pattern);
    const size_t before = selections.size();
    for (const View* view : named.views) {
      if (view->broken && named.byName) project.requireValid();
      try {
        selections.push_back(parseSelection(*view, named, project.settings.calendar, now));
      } catch (const Error&) {
        // Of several views, the values mean those that they fit.
        if (view == named.views.back() && selections.size() == before) throw;
      }
    }
  }
  return selections;
}

bool anyContains(const std::vector<Selection>& selections, std::string_view view, std::string_view key) {
  return std::ranges::any_of(selections, [&](const Selection& s) { return s.view->name == view && s.contains(key); });
}

Selection selectionOf(const Dependency::Target& target, const Values& values, const Calendar& calendar, int64_t now) {
  const View& view = *target.view;
  Selection selection = Selection::whole(view);
  for (size_t i = 0; i < target.parts.size(); ++i) {
    const Parameter& parameter = view.parameters[i];
    ValueSet& set = selection.parts[i];
    set.all = target.parts[i].empty();
    for (const auto& term : target.parts[i]) {
      if (parameter.type == ParameterType::String) {
        const std::string text = term.first.render(values, calendar);
        if (!canonicalValue(parameter.type, text)) throw badValue(view, parameter, text);
        set.strings.push_back(text);
        continue;
      }
      OrdinalRange range = evaluate(term.first, view, parameter, values, calendar, now);
      if (term.last) range.last = evaluate(*term.last, view, parameter, values, calendar, now).last;
      set.ranges.push_back(range);
    }
  }
  return selection;
}

Dependency::Target implicitTarget(const View& reader, const View& table) {
  const auto find = [](const View& view, const std::string& name) {
    return std::ranges::find_if(view.parameters, [&](const auto& each) { return equalsIgnoringCase(each.name, name); });
  };
  const auto ourTime = reader.shortestPeriod(), theirTime = table.shortestPeriod();
  const bool timeIsNamed = ourTime && find(table, reader.parameters[*ourTime].name) != table.parameters.end();

  Dependency::Target target{&table};
  for (size_t i = 0; i < table.parameters.size(); ++i) {
    auto& terms = target.parts.emplace_back();
    const std::string& name = table.parameters[i].name;
    const auto level = std::ranges::find_if(
        reader.levels, [&](const Level& ours) { return equalsIgnoringCase(ours.field.name, name); });
    if (i == theirTime && ourTime && !timeIsNamed && find(reader, name) == reader.parameters.end()) {
      const Piece time{.kind = Piece::Kind::Parameter, .parameter = *ourTime, .type = reader.parameters[*ourTime].type};
      terms.push_back({Template{{time}}});
    } else if (level != reader.levels.end()) {
      terms.push_back({level->value});
    }
  }
  return target;
}

std::vector<std::string> combinations(const std::vector<Values>& choices) {
  size_t count = 1;
  for (const auto& values : choices) {
    count *= values.size();
    if (count > kMaxPartitions) throw tooManyPartitions();
  }
  std::vector<std::string> keys;
  keys.reserve(count);
  Values values(choices.size());
  for (size_t n = 0; n < count; ++n) {
    for (size_t i = choices.size(), rest = n; i-- > 0; rest /= choices[i].size()) {
      values[i] = choices[i][rest % choices[i].size()];
    }
    keys.push_back(keyOf(values));
  }
  return keys;
}

}  // namespace drover
