#include "scheduler/running/attempt.h"

#include <set>

#include "scheduler/view_table.h"
#include "system/file_stamp.h"
#include "system/paths.h"
#include "views/partition.h"

namespace drover {
namespace {

bool isRead(const Edge& edge) { return edge.kind != Edge::Kind::Expired && edge.node->verdict.hasData; }

}  // namespace

Attempt::Attempt(RunContext& context, GraphNode& node)
    : context_(context), project_(context.graph.project()), node_(node), startedAt_(nowInMillis()) {}

// A shell command gets a file as well, so that `cat $earlier/*` works.
std::string Attempt::emptyFolder() {
  const bool withFile = node_.view->transformation->kind == Transformation::Kind::Shell;
  Path& folder = context_.emptyFolders[withFile];
  if (folder.empty()) {
    const Path made = context_.publisher.stage();
    std::filesystem::create_directory(made);
    if (withFile) writeFile(made / "part-00000", "");
    folder = made;
  }
  return project_.shortPath(folder);
}

void Attempt::addInput(const Edge& edge, ViewBinding& binding) {
  const GraphNode& input = *edge.node;
  std::string location = context_.graph.shelfOf(input).location.of(valuesOf(input.key));
  if (input.delivery) {
    inputs_.push_back(*input.delivery);
    // A shell would not see through the escapes of a glob that stands for one name.
    const auto& matches = input.delivery->matches;
    if (binding.view.transformation->kind == Transformation::Kind::Shell && location.contains('\\') &&
        matches.size() == 1) {
      location = project_.shortPath(matches.front());
    }
  } else if (input.folder == GraphNode::Folder::Intact) {
    inputs_.push_back({location, Sight::Data, input.record->files});
  } else {
    editedInputs_.push_back(location);
  }
  if (edge.dependency) binding.paths[edge.dependency->name].push_back(std::move(location));
}

std::vector<Table> Attempt::tables() {
  Graph& graph = context_.graph;
  std::vector<Table> tables;
  for (const auto& name : Reads::from(node_.fingerprint().reads).tables) {
    const View& view = *project_.findTable(name);
    std::vector<const GraphNode*> partitions;
    for (const Edge& edge : node_.needs) {
      if (edge.node->view == &view && isRead(edge)) partitions.push_back(edge.node);
    }
    std::ranges::sort(partitions,
                      [&](const GraphNode* a, const GraphNode* b) { return keyPrecedes(view, a->key, b->key); });
    partitions.erase(std::ranges::unique(partitions).begin(), partitions.end());
    tables.push_back(tableOf(project_, graph.inventory().shelf(view), partitions, graph.store(), &graph.inspector()));
  }
  return tables;
}

WorkOrder Attempt::order() {
  const View& view = *node_.view;
  ViewBinding binding{project_, view, valuesOf(node_.key), {}, context_.runId, context_.runTime};
  const auto outputs = outputsOf(view);
  for (const auto& [name, output] : outputs) {
    binding.paths[name] = {project_.shortPath(staged_.emplace_back(context_.publisher.stage()))};
  }
  for (const Edge& edge : node_.needs) {
    if (isRead(edge)) addInput(edge, binding);
  }
  for (const auto& dependency : view.dependencies) {
    if (!binding.paths.contains(dependency.name)) binding.paths[dependency.name] = {emptyFolder()};
  }
  for (const auto& [watch, kind] : node_.files) {
    if (kind != FileRead::Kind::Opened) inputs_.push_back(*watch);
  }

  WorkOrder order{binding.script(), binding.setup(), project_.settings.timezone, tables()};
  order.span = view.transformation->span;
  if (order.setup.engine == "spark" && order.script.kind != Transformation::Kind::Shell) {
    for (const auto& [name, text] : project_.settings.spark) {
      order.setup.settings.properties.emplace(name, binding.render(Template::parse(text, view, {})));
    }
    context_.spark.shareWith(order.setup.settings);
  }
  order.deletions.append_range(std::views::keys(binding.deletions()));
  for (size_t i = 0; i < outputs.size(); ++i) {
    for (const Check& check : outputs[i].second->checks) {
      order.checks.push_back({i, check, check.query ? std::optional(binding.query(check)) : std::nullopt});
    }
  }
  return order;
}

uint64_t Attempt::inputBytes() const {
  uint64_t bytes = 0;
  for (const Watch& input : inputs_) bytes += input.snapshot.bytes;
  return bytes;
}

void Attempt::lookAtInputs() {
  for (Watch& input : inputs_) {
    const auto before = std::pair(input.snapshot.hash, input.snapshot.writes);
    input.look(context_.graph.watches().root());
    disturbed_ = disturbed_ || !input.error.empty() || before != std::pair(input.snapshot.hash, input.snapshot.writes);
  }
}

// The files that the run opened, and that neither inspecting the script nor the definition had told of.
std::vector<std::string> Attempt::unknownFiles(const std::vector<Path>& filesRead, const Reads& reads) const {
  std::set<std::string, std::less<>> known(editedInputs_.begin(), editedInputs_.end());
  known.insert(project_.shortPath(project_.settings.warehouse / ".drover"));
  known.insert_range(reads.written);
  known.insert_range(std::views::keys(reads.sources));
  for (const Watch& input : inputs_) {
    known.insert(input.location);
    for (const Path& match : input.matches) known.insert(project_.shortPath(match));
  }
  std::set<std::string> unknown;
  for (const Path& file : filesRead) {
    const std::string location = project_.shortPath(normalPath(project_.root / file));
    std::string_view above = location;
    while (!known.contains(above) && above.contains('/')) above = above.substr(0, above.rfind('/'));
    if (!known.contains(above) && examineFile((project_.root / location).c_str())) unknown.insert(escapeGlob(location));
  }
  return {unknown.begin(), unknown.end()};
}

PublicationSet Attempt::publications(Reply reply, const HistoryEntry& history) {
  Graph& graph = context_.graph;
  Record common{node_.fingerprint()};
  Reads reads = Reads::from(common.fingerprint.reads);
  reads.opened = unknownFiles(reply.filesRead, reads);
  common.fingerprint.reads = reads.packed();
  std::erase_if(node_.files, [](const FileRead& file) { return file.kind == FileRead::Kind::Opened; });
  for (const auto& location : reads.opened) {
    Watch& watch = graph.watches().at(location, Sight::Code);
    watch.look(graph.watches().root());
    disturbed_ = disturbed_ || watch.snapshot.changedAt > startedAt_;
    node_.files.push_back({&watch, FileRead::Kind::Opened});
  }
  const std::string& script = node_.view->transformation->script->text;
  common.inputs = node_.packInputs();
  common.script = hashBytes(script);
  common.builtAt = nowInMillis();
  common.incomplete = node_.verdict.incomplete;
  common.disturbed = disturbed_;

  // The view's own data goes last: it counts as built only if all its outputs are.
  PublicationSet set;
  for (size_t i = reply.outputs.size(); i-- > 0;) {
    const GraphNode& node = i == 0 ? node_ : *node_.outputs[i - 1];
    if (node.dropped && !node.named) continue;
    WrittenOutput& written = reply.outputs[i];
    std::string layout = packLayout(written.layout);
    Record record = common;
    record.layout = hashBytes(layout);
    record.result =
        written.rowHash.empty() ? resultOfFiles(written.files, record.layout) : hashOf(written.rowHash, record.layout);
    record.folder = partitionFolder(*node.view, valuesOf(node.key), project_.settings.calendar);
    record.files = std::move(written.files);
    record.rows = written.rows;
    auto& added =
        set.publications.emplace_back(Publication::Kind::Build, graph.idOf(node), staged_[i], std::move(record),
                                      std::vector{std::move(layout), script}, history, node.invalidatedAt);
    added.history.view = node.view->name;
    added.history.rows = written.rows;
  }
  return set;
}

void Attempt::discard() const {
  std::error_code ignored;
  for (const Path& folder : staged_) std::filesystem::remove_all(folder, ignored);
}

}  // namespace drover
