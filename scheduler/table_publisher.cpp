#include "scheduler/table_publisher.h"

#include <fmt/format.h>

#include <charconv>

#include "engine/storage/io/part_files.h"
#include "system/file_stamp.h"
#include "views/partition.h"
#include "views/pattern.h"

namespace drover {
namespace {

namespace fs = std::filesystem;

// The number in "part-m-00012.gz"; nothing for a file that is named otherwise.
std::optional<size_t> partNumber(std::string_view name) {
  const size_t digits = name.find_first_of("0123456789");
  size_t number = 0;
  if (!name.starts_with("part-") || digits == std::string_view::npos) return std::nullopt;
  std::from_chars(name.data() + digits, name.data() + name.size(), number);
  return number;
}

// Links the published files into `staged`, after the new ones there have been renumbered to follow them.
void keepPublishedFiles(const Path& published, const Path& staged) {
  const auto kept = listFolder(published.c_str());
  size_t first = 0;
  for (const auto& entry : kept) {
    if (const auto number = partNumber(entry.name)) first = std::max(first, *number + 1);
  }
  for (const auto& entry : listFolder(staged.c_str()) | std::views::reverse) {
    const auto number = partNumber(entry.name);
    if (!number) continue;
    const std::string ending = entry.name.substr(std::min(entry.name.find('.'), entry.name.size()));
    fs::rename(staged / entry.name, staged / partName(first + *number, ending));
  }
  for (const auto& entry : kept) {
    if (!isPresent(staged / entry.name)) linkFiles(published / entry.name, staged / entry.name);
  }
}

bool readsAlike(const TableLayout& a, const TableLayout& b) {
  return a.format == b.format && std::ranges::equal(a.fields, b.fields, [](const TableField& x, const TableField& y) {
           return x.name == y.name && x.type == y.type;
         });
}

// All files of a partition have one layout.
void requireSameLayout(const View& view, const std::string& key, const Path& published, Store& store) {
  const auto record = store.record({storedName(view), key});
  const auto packed = record ? store.text(record->layout) : std::nullopt;
  if (!packed || !isPresent(published) || readsAlike(unpackLayout(*packed), view.layout)) return;
  throw Error(Fault::Definition,
              fmt::format("{} was written with other fields or another format, so no rows were added",
                          partitionName(view.name, key)),
              {}, fmt::format("rewrite it first: INSERT OVERWRITE TABLE {0} SELECT * FROM {0}", view.table));
}

}  // namespace

TablePublisher::TablePublisher(std::shared_ptr<const Project> project, View view, const Patience& patience)
    : project_(std::move(project)),
      view_(std::move(view)),
      store_(project_->settings.state, Store::Mode::Write),
      publisher_(*project_, store_, patience) {}

Values TablePublisher::valuesFor(const std::vector<std::string>& levels) const {
  const Calendar& calendar = project_->settings.calendar;
  Values values;
  for (const auto& [level, text] : std::views::zip(view_.levels, levels)) {
    const auto parameter = std::ranges::find(view_.parameters, level.field.name, &Parameter::name);
    if (parameter == view_.parameters.end()) continue;
    const auto value = canonicalValue(parameter->type, text);
    const bool fits = value && (parameter->type != ParameterType::Int ||
                                std::in_range<int32_t>(*parseOrdinal(parameter->type, *value)));
    if (!fits || !ValueSet::declaredBy(*parameter, calendar, nowInMillis() / 1000).contains(parameter->type, *value)) {
      throw Error(Fault::Data,
                  fmt::format("table {} can have no partition {}='{}'", view_.table, parameter->name, text), {},
                  fits ? fmt::format("{} declares other values", view_.file->source->name)
                  : parameter->type == ParameterType::String ? "a partition's value has 1 to 200 bytes"
                                                             : fmt::format("that is no {}", nameOf(parameter->type)));
    }
    values.push_back(*value);
  }
  for (const auto& [level, text, derived] :
       std::views::zip(view_.levels, levels, levelValues(view_, values, calendar))) {
    if (text == derived || std::ranges::contains(view_.parameters, level.field.name, &Parameter::name)) continue;
    throw Error(Fault::Data, fmt::format("in the partition {}, '{}' is {}, not {}",
                                         partitionName(view_.name, keyOf(values)), level.field.name, derived, text));
  }
  return values;
}

int64_t TablePublisher::publishedAt(const std::string& key) {
  const auto record = store_.record({storedName(view_), key});
  return record ? record->builtAt : 0;
}

Path TablePublisher::stage(const std::vector<std::string>& levels) {
  const std::string key = keyOf(valuesFor(levels));
  const auto [entry, added] = staged_.try_emplace(key, publisher_.stage(), publishedAt(key));
  if (!added) {
    throw Error(Fault::Data, fmt::format("the rows spell the partition {} in two ways", partitionName(view_.name, key)),
                {}, "cast the partition's column to its type");
  }
  fs::create_directory(entry->second.folder);
  return entry->second.folder;
}

bool TablePublisher::wasOvertaken() {
  return std::ranges::any_of(staged_, [&](const auto& each) { return publishedAt(each.first) != each.second.seen; });
}

Publication TablePublisher::publication(Publication::Kind kind, const std::string& key,
                                        const std::string& event) const {
  Publication made{kind, {storedName(view_), key}};
  made.record.folder = partitionFolder(view_, valuesOf(key), project_->settings.calendar);
  made.record.builtAt = nowInMillis();
  made.history = HistoryEntry::now(view_.name, key, event);
  return made;
}

void TablePublisher::publish(WriteMode mode) {
  publisher_.recover();
  const std::string layout = packLayout(view_.layout);
  std::vector<Publication> all;
  for (const auto& [key, staged] : staged_) {
    Publication& each = all.emplace_back(publication(Publication::Kind::Overwrite, key, "written"));
    each.staged = staged.folder;
    each.history.reason = mode == WriteMode::Append ? "rows were added" : "its rows were replaced";
    each.texts = {layout};
    if (mode == WriteMode::Append) {
      const Path published = project_->folderOf(view_) / each.record.folder;
      requireSameLayout(view_, key, published, store_);
      keepPublishedFiles(published, each.staged);
    }
    each.record.layout = hashBytes(layout);
    each.record.files = takeSnapshot(each.staged, {}, Sight::Private);
    each.record.result = resultOfFiles(each.record.files, each.record.layout);
  }
  publisher_.publishAll(std::move(all));
}

void TablePublisher::removeAll() {
  publisher_.recover();
  std::vector<Publication> all;
  store_.forEachRecord(storedName(view_), [&](std::string_view key, std::string_view /*packed*/) {
    all.push_back(publication(Publication::Kind::Remove, std::string(key), "dropped"));
  });
  publisher_.publishAll(std::move(all));
}

}  // namespace drover
