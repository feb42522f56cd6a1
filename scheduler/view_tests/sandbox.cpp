#include "scheduler/view_tests/sandbox.h"

#include <fmt/format.h>

#include "diagnostics/located.h"
#include "diagnostics/suggest.h"
#include "engine/storage/locations.h"
#include "engine/storage/table_formats.h"
#include "engine/tables/table_loader.h"
#include "scheduler/planning/inventory.h"
#include "system/paths.h"
#include "views/partition.h"

namespace drover {
namespace {

namespace fs = std::filesystem;

// Hidden names would not be read.
constexpr std::string_view kOutside = "drover-outside", kNothing = "drover-nothing", kOutputs = "drover-outputs";

// A name that the glob matches.
std::string exampleOf(std::string_view glob) {
  std::string name;
  for (size_t i = 0; i < glob.size(); ++i) {
    const char c = glob[i];
    if (c == '[' || c == '{') {
      const size_t end = std::min(glob.find(c == '[' ? ']' : '}', i), glob.size());
      const auto choices = glob.substr(i + 1, end - i - 1);
      name += c == '{'                   ? exampleOf(choices.substr(0, choices.find(',')))
              : choices.starts_with('^') ? "x"
                                         : choices.substr(0, 1);
      i = end;
    } else {
      name += c == '*' || c == '?' ? 'x' : c == '\\' && i + 1 < glob.size() ? glob[++i] : c;
    }
  }
  return name;
}

// The value that a row has for a parameter that it leaves out: the reader's own, or else the last one that it reads.
std::string usualValue(const Selection& selection, size_t index, const ViewBinding& reader, int64_t now) {
  const Parameter& parameter = selection.view->parameters[index];
  const ValueSet& set = selection.parts[index];
  for (const auto& [own, value] : std::views::zip(reader.view.parameters, reader.values)) {
    if (own.name == parameter.name && own.type == parameter.type && set.contains(own.type, value)) return value;
  }
  if (!set.strings.empty()) return set.strings.back();
  if (set.ranges.empty()) return sampleValues(*selection.view, reader.project.settings.calendar, now)[index];
  const OrdinalRange& range = set.ranges.back();
  return ordinalText(parameter.type, range.last == std::numeric_limits<Ordinal>::max() ? range.first : range.last);
}

void writeRows(const std::vector<Row>& rows, const TableLayout& layout, StoreRequest request, Context& context) {
  request.row = pigRowType(layout.fields, Timestamps::AsText);
  const auto sink = writeTable(request, layout, context);
  Arena arena;
  Batch batch{.rows = rows.size()};
  for (size_t field = 0; field < layout.fields.size(); ++field) {
    const Column& column =
        batch.columns.emplace_back(Column::make(request.row.fieldType(field).kind(), rows.size(), arena));
    for (size_t row = 0; row < rows.size(); ++row) {
      if (field < rows[row].size()) column.setValue(row, rows[row][field].value(), arena);
    }
  }
  const auto writer = sink->writer();
  writer->beginSplit(0);
  if (!rows.empty()) writer->write(batch);
  writer->endSplit();
  writer->finish();
  sink->finish();
}

void putFile(const Path& path, std::string_view text) {
  fs::create_directories(path.parent_path());
  writeFile(path, text);
}

}  // namespace

Sandbox::Sandbox(const Path& folder, const ViewBinding& real, Inspector& inspector, Context& context, int64_t now)
    : real_(real),
      inspector_(inspector),
      now_(now),
      project_{folder, real.project.environment, real.project.settings},
      context_(context) {
  for (auto& target : std::views::values(project_.settings.mounts)) {
    target = project_.root / inside(real.project.shortPath(normalPath(target)));
  }
  fs::create_directories(project_.root / kOutputs);
  fs::create_directories(project_.root / kNothing);
  if (real.view.transformation->kind == Transformation::Kind::Shell)
    putFile(project_.root / kNothing / "part-00000", "");
}

std::string Sandbox::inside(const std::string& location) {
  return location.starts_with('/') ? std::string(kOutside) + location : location;
}

std::string Sandbox::locationOf(const View& view, const std::string& key) const {
  return inside(Location(real_.project, view).of(valuesOf(key)));
}

void Sandbox::addCode(const Reads& reads) {
  const Project& real = real_.project;
  std::vector<Path> files;
  for (const auto& location : std::views::keys(reads.sources)) files.push_back(real.root / location);
  for (const auto& input : real_.view.inputs) {
    const Path glob = real.root / Location(real, real_.view, input.value).of(real_.values);
    files.append_range(visibleFiles(glob).value_or(std::vector<Path>()));
  }
  for (const Path& file : files) {
    const Path copy = project_.root / inside(real.shortPath(file));
    fs::create_directories(copy.parent_path());
    if (fs::is_regular_file(file)) fs::copy_file(file, copy, fs::copy_options::skip_existing);
  }
}

std::vector<Selection> Sandbox::selectionsOf(const View& view) const {
  const Calendar& calendar = project_.settings.calendar;
  std::vector<Selection> selections;
  for (const auto& target : real_.view.dependencies | std::views::transform(&Dependency::targets) | std::views::join) {
    if (target.view == &view) selections.push_back(selectionOf(target, real_.values, calendar, now_));
  }
  if (selections.empty())
    selections.push_back(selectionOf(implicitTarget(real_.view, view), real_.values, calendar, now_));
  return selections;
}

Selection Sandbox::selectionNamed(const Yaml& given) const {
  std::vector<std::string> known;
  for (const Dependency& dependency : real_.view.dependencies) {
    known.push_back(dependency.name);
    if (dependency.name != given.key()) continue;
    if (dependency.targets.size() == 1)
      return selectionOf(dependency.targets[0], real_.values, project_.settings.calendar, now_);
    throw Error(Fault::Definition, fmt::format("'{}' stands for several views", given.key()), given.keySpan(),
                "give the rows under the name of one of them");
  }
  const View* view = real_.project.findView(given.key());
  if (!view) view = real_.project.findTable(given.key());
  if (view) return selectionsOf(*view).front();
  for (const View& each : real_.project.views) known.append_range(std::array{each.name, each.table});
  throw Error(Fault::Definition, fmt::format("'{}' is no dependency, view or table", given.key()), given.keySpan(),
              didYouMean(given.key(), known));
}

std::string Sandbox::keyOfRow(const Yaml& row, const Selection& selection) const {
  Values values;
  for (const Parameter& parameter : selection.view->parameters) {
    const bool chosen = row.isMap() && row[parameter.name];
    values.push_back(chosen ? readParameterValue(row[parameter.name], parameter)
                            : usualValue(selection, values.size(), real_, now_));
  }
  return keyOf(values);
}

void Sandbox::addRows(const Yaml& given) {
  const Selection selection = selectionNamed(given);
  const View& view = *selection.view;
  Data& data = data_[&view];
  if (given.isScalar()) {
    data.partitions[keyOfRow(given, selection)].text = given.text();
    return;
  }
  const auto declared = inspector_.layoutOf(view).fields;
  const std::vector<std::string> parameters(std::from_range, view.parameters | std::views::transform(&Parameter::name));
  size_t number = 0;
  for (const Yaml& row : given.items()) {
    const auto fields = declared.empty() && row.isList() ? positionalFields(row.items().size()) : declared;
    data.partitions[keyOfRow(row, selection)].rows.push_back(
        fillIn(readRow(row, fields, parameters), fields, ++number));
    if (fields.size() > data.fields.size()) data.fields = fields;
  }
}

// As one file where the location seems to name one, since a shell command can tell.
void Sandbox::write(const View& view, const std::string& key, const Partition& partition) {
  const Path place = project_.root / exampleOf(locationOf(view, key));
  const bool isFile = view.location && (place.has_extension() || Path(locationOf(view, key)).filename() == "*");
  if (partition.text) return putFile(isFile ? place : place / "part-00000", *partition.text);
  const Path folder = isFile ? Path(place.native() + ".parts") : place;
  fs::create_directories(folder);
  writeRows(partition.rows, {data_[&view].fields, inspector_.layoutOf(view).format}, {folder, place, {}, true},
            context_);
  if (!isFile) return;
  fs::rename(visibleFiles(escapeGlob(folder.native())).value().at(0), place);
  fs::remove_all(folder);
}

void Sandbox::addData(const ViewTest& test) {
  for (const Yaml& given : test.given) addRows(given);
  for (const auto& [view, data] : data_) {
    for (const auto& [key, partition] : data.partitions) locatedAt(test.span, [&] { write(*view, key, partition); });
  }
  for (const Yaml& file : test.files) {
    const std::string path = locatedAt(file.keySpan(), [&] {
      const Template name = Template::parse(file.key(), real_.view, project_.settings.vars);
      if (!name.isPlain()) throw Error(Fault::Definition, "only parameters, vars and env.NAME can stand in ${..} here");
      return shortLocation(real_.project, real_.render(name));
    });
    putFile(project_.root / inside(path), file.text());
  }
}

std::vector<std::string> Sandbox::keysIn(const View& view, const std::vector<Selection>& selections) {
  std::vector<std::string> keys(std::from_range, std::views::keys(data_[&view].partitions));
  std::erase_if(keys, [&](const auto& key) { return !anyContains(selections, view.name, key); });
  std::ranges::sort(keys, [&](const auto& a, const auto& b) { return keyPrecedes(view, a, b); });
  return keys;
}

ViewBinding Sandbox::binding() {
  ViewBinding binding{project_, real_.view, real_.values};
  binding.isStandIn = true;  // so no real secret is used
  for (const auto& name : std::views::keys(outputsOf(real_.view))) {
    binding.paths[name] = {fmt::format("{}/{}", kOutputs, name)};
  }
  for (const Dependency& dependency : real_.view.dependencies) {
    auto& paths = binding.paths[dependency.name];
    for (const auto& target : dependency.targets) {
      const Selection selection = selectionOf(target, real_.values, project_.settings.calendar, now_);
      for (const auto& key : keysIn(*target.view, {selection})) paths.push_back(locationOf(*target.view, key));
    }
    if (paths.empty()) paths.emplace_back(kNothing);
  }
  return binding;
}

std::vector<std::string> Sandbox::tableNames() {
  return {std::from_range, real_.project.views | std::views::transform(&View::table)};
}

std::optional<Table> Sandbox::findTable(std::string_view name) {
  const View* view = real_.project.findTable(name);
  if (!view) return std::nullopt;
  Table table{view->table, inspector_.layoutOf(*view), levelFields(*view)};
  for (const auto& key : keysIn(*view, selectionsOf(*view))) {
    table.partitions.push_back(
        {levelValues(*view, valuesOf(key), project_.settings.calendar), {project_.root / locationOf(*view, key)}});
  }
  return table;
}

}  // namespace drover
