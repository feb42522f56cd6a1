#include "engine/spark/backend.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "diagnostics/located.h"
#include "engine/plan/describe.h"
#include "engine/plan/rewrite.h"
#include "engine/spark/arrow.h"
#include "engine/spark/remote.h"
#include "engine/spark/runner.h"
#include "engine/storage/io/part_files.h"
#include "engine/tables/destinations.h"

namespace drover::spark {
namespace {

std::string indented(std::string_view text) {
  std::string out = "  ";
  for (const char c : text) out += c == '\n' ? "\n  " : std::string(1, c);
  return out;
}

class Explainer : public Audience {
 public:
  std::optional<uint64_t> define(const View& view) override {
    if (view.task) {
      std::vector<std::string> columns;
      for (const auto& [name, type] : view.columns)
        columns.push_back(fmt::format("{} {}", name, sparkType(type.kind())));
      std::string steps = view.query.empty() ? "" : view.query + "\n";
      for (const NodePtr& node : std::span(view.task->steps).subspan(view.query.empty() ? 0 : 1))
        steps += fmt::format("{}: {}\n", node->alias, describeStep(*node));
      steps.pop_back();
      text += fmt::format("/* {} ({}) is computed by drover on the executors:\n{} */\n", view.name,
                          fmt::join(columns, ", "), indented(steps));
    } else {
      text += fmt::format("CREATE TEMPORARY VIEW {} AS\n{};\n", view.name, indented(view.query));
    }
    if (view.sharing != Sharing::None) text += fmt::format("CACHE LAZY TABLE {};\n", view.name);
    return {};
  }

  std::optional<std::vector<std::vector<Constant>>> fetch(const std::string& query, const std::vector<Type>&) override {
    text += fmt::format("-- A scalar:\n{};\n", query);
    return {};
  }

  std::string text;
};

std::string sparkCodec(Codec codec) {
  switch (codec) {
    case Codec::None: return "none";
    case Codec::Gzip: return "gzip";
    case Codec::Bzip2: return "bzip2";
    case Codec::Zstd: return "org.apache.hadoop.io.compress.ZStandardCodec";
    default: return "deflate";
  }
}

class SparkBackend : public Backend {
 public:
  SparkBackend(Sessions& sessions, Catalog* catalog, const UserFunctions& functions)
      : sessions_(sessions), catalog_(catalog), functions_(functions) {}

  bool writesFolders() const override { return true; }

  void run(const std::vector<Output>& outputs, Context& context) override {
    std::vector<NodePtr> roots;
    for (const Output& output : outputs) roots.push_back(output.rows);
    roots = rewrite(roots, context);
    Runner runner(sessions_, catalog_, functions_.registrations(), context);
    Translator translator(roots, runner, context);
    TableWrites writes;
    for (size_t i = 0; i < outputs.size(); ++i) {
      locatedAt(outputs[i].span, [&] { produce(outputs[i], roots[i], translator, runner, writes, context); });
    }
    for (const Output& output : outputs) {
      if (output.sink) output.sink->finish();
    }
    for (const auto& write : writes) write->commit();
    context.progress(1);
  }

  std::string explain(const NodePtr& rows, Context& context) override {
    const auto roots = rewrite({rows}, context);
    Explainer explainer;
    const std::string query = Translator(roots, explainer, context).rowsOf(roots[0]);
    return fmt::format("# Spark SQL\n{}{};\n", explainer.text, query);
  }

 private:
  using TableWrites = std::vector<std::unique_ptr<TableWrite>>;

  static void produce(const Output& output, const NodePtr& rows, Translator& translator, Runner& runner,
                      TableWrites& writes, Context& context) {
    if (output.sink) {
      const auto writer = output.sink->writer();
      writer->beginSplit(0);
      runner.collect(translator.rowsOf(rows), rows->columns, [&](const Batch& batch) { writer->write(batch); });
      writer->endSplit();
      return writer->finish();
    }
    if (!output.folder) return runner.collect(translator.endingOf(rows, ending::Nothing{}), {}, {});

    const auto& [call, request, destination] = *output.folder;
    if (!destination && request.folder.empty()) {
      const auto blocks = translator.endingOf(rows, ending::Lines{call, request.row});
      return runner.write(fmt::format("SELECT CAST(value AS STRING) FROM ({})", blocks), request.location, "text",
                          {{"compression", sparkCodec(outputCodec(request, context.settings))}});
    }
    ending::Part store{call, request};
    const auto query = [&] { return translator.endingOf(rows, store); };
    if (!destination) {
      runner.store(store, query);
    } else if (destination->output) {
      store.output = *destination->output;
      store.request.folder = store.output->folder;
      destination->report->digest = runner.store(store, query);
      destination->report->written = true;
    } else {
      const TemporaryFolder scratch(context.settings.directory, ".drover-");
      store.table = destination->table;
      store.table->partitions.clear();
      store.request.folder = scratch.path();
      runner.store(store, query, writes.emplace_back(destination->startWriting()).get());
    }
  }

  Sessions& sessions_;
  Catalog* catalog_;
  const UserFunctions& functions_;
};

}  // namespace

std::unique_ptr<Backend> makeBackend(Sessions& sessions, Catalog* catalog, const UserFunctions& functions) {
  return std::make_unique<SparkBackend>(sessions, catalog, functions);
}

}  // namespace drover::spark
