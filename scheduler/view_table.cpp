#include "scheduler/view_table.h"

#include "views/partition.h"

namespace drover {
namespace {

TableLayout recordedLayout(const View& view, const Record& record, Store& store) {
  const auto packed = store.text(record.layout);
  TableLayout layout = packed ? unpackLayout(*packed) : view.layout;
  for (TableField& field : layout.fields) {
    const auto declared = std::ranges::find(view.layout.fields, field.name, &TableField::name);
    if (declared != view.layout.fields.end()) field.description = declared->description;
  }
  return layout;
}

// Files that were put there by hand since a statement wrote the partition are in the declared layout.
std::optional<TableLayout> earlierLayoutOfSource(const View& view, const GraphNode& node, const Path& folder,
                                                 Store& store) {
  if (view.location || !node.record) return std::nullopt;
  TableLayout layout = recordedLayout(view, *node.record, store);
  const Snapshot& written = node.record->files;
  if (layout == view.layout || takeSnapshot(folder, written, Sight::Data).hash != written.hash) return std::nullopt;
  return layout;
}

}  // namespace

Table tableOf(const Project& project, const Shelf& shelf, const std::vector<const GraphNode*>& partitions, Store& store,
              Inspector* inspector) {
  const View& view = shelf.view;
  Table table{view.table, view.layout, levelFields(view)};
  const Record* latest = nullptr;
  for (const GraphNode* node : partitions) {
    const Values values = valuesOf(node->key);
    const Path folder = project.root / shelf.location.of(values);
    table.partitions.push_back({levelValues(view, values, project.settings.calendar), {folder}});
    if (view.isSource()) table.partitions.back().layout = earlierLayoutOfSource(view, *node, folder, store);
    if (!view.isSource() && (!latest || node->record->builtAt > latest->builtAt)) latest = &*node->record;
  }
  if (latest) {
    table.layout = recordedLayout(view, *latest, store);
    for (auto&& [partition, node] : std::views::zip(table.partitions, partitions)) {
      if (node->record->layout != latest->layout) partition.layout = recordedLayout(view, *node->record, store);
    }
  } else if (inspector && !view.isSource()) {
    table.layout = inspector->layoutOf(view);
  }
  return table;
}

}  // namespace drover
