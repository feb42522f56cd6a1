#include "engine/spark/runner.h"

#include <chrono>

#include "diagnostics/error.h"
#include "engine/spark/arrow.h"
#include "engine/spark/parts.h"
#include "engine/storage/locations.h"
#include "engine/tables/table_loader.h"

namespace drover::spark {
namespace {

using hosts::Message;

// Splits are counted by taking them. Where that is slow an estimate will do, since the last task takes all that are
// left. One stream, such as a large gzip file, shows no progress meanwhile, and goes to one task as it would on Hadoop.
size_t countSplits(Source& source) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  const auto reader = source.reader();
  size_t count = 0;
  for (; reader->nextSplit(); ++count) {
    if (std::chrono::steady_clock::now() < start + 1s + count * 20us) continue;
    return source.progress() > 0 ? static_cast<size_t>(static_cast<double>(count + 1) / source.progress()) : 1;
  }
  return count;
}

void refusePipes(const std::string& location, const Settings& settings) {
  for (const Path& file : listInputFiles(location, settings)) {
    const bool isOwn = file.native().starts_with("/dev/stdin") || file.native().starts_with("/dev/fd/");
    if (!isOwn && !std::filesystem::is_fifo(file)) continue;
    throw Error(Fault::Definition, "Spark's executors cannot read " + file.string(), {},
                "save the rows in a file first");
  }
}

void putColumns(const std::vector<Field>& columns, Message& message) {
  const size_t start = message.open(Kind::Tuple);
  for (const auto& [name, type] : columns) message.putTexts(std::array{name, std::string(sparkType(type.kind()))});
  message.close(start);
}

}  // namespace

Runner::Runner(Sessions& sessions, Catalog* catalog, std::vector<Registration> registrations, Context& context)
    : context_(context), connection_(sessions, context), catalog_(catalog), registrations_(std::move(registrations)) {}

std::optional<uint64_t> Runner::define(const View& view) {
  Arena arena;
  Message message(!view.task ? "view" : view.task->feed == Feed::Splits ? "load" : "step", arena);
  message.putText(view.name);
  message.putNumber(static_cast<size_t>(view.sharing));
  std::string query = view.query;
  std::optional<uint64_t> rows;
  if (view.task) {
    Task task = *view.task;
    const auto& load = *task.steps[0]->as<step::Load>();
    if (isHCatLoader(load.call.name) && !task.table) task.table = requireTable(catalog_, load.location);
    const auto source = task.feed == Feed::Splits ? load.loader->open(load.request) : nullptr;
    if (source) rows = task.expectedRows = source->expectedRows();
    message.put(Kind::Bytes, encodeTask(view.name, task, context_.settings, registrations_, spans_));
    putColumns(view.columns, message);
    if (source) {
      if (!task.table) refusePipes(load.location, context_.settings);
      message.put(Value(static_cast<int64_t>(countSplits(*source))));
      message.put(Value(static_cast<int64_t>(*rows)));
    } else if (task.feed != Feed::Rows) {
      defineFiles("_" + view.name, splitLocations(load.location), task.feed == Feed::Lines ? "text" : "binaryFile");
      query = "SELECT * FROM _" + view.name;
    }
  }
  if (!rows) message.putText(query);
  connection_.request(message, spans_);
  return rows;
}

void Runner::defineFiles(const std::string& name, const std::vector<std::string>& locations, std::string_view format) {
  Arena arena;
  Message message("files", arena);
  message.putText(name);
  message.putTexts(locations);
  message.putText(format);
  connection_.request(message);
}

void Runner::write(const std::string& query, const std::string& location, std::string_view format,
                   const Properties& options, const std::vector<Span>* lines) {
  Arena arena;
  Message message("write", arena);
  message.putText(query);
  message.putText(location);
  message.putText(format);
  message.putProperties(options);
  message.put(Value(lines != nullptr));
  connection_.request(message, lines ? *lines : spans_);
}

void Runner::collect(const std::string& query, const std::vector<Type>& types,
                     const std::function<void(const Batch&)>& take) {
  Arena arena;
  Message message("fetch", arena);
  message.putText(query);
  connection_.request(message, spans_, [&](Members rows, Arena& memory) {
    if (const Batch batch = readArrow(rows, types, memory); batch.rows > 0) take(batch);
  });
}

std::optional<std::vector<std::vector<Constant>>> Runner::fetch(const std::string& query,
                                                                const std::vector<Type>& types) {
  std::vector<std::vector<Constant>> rows;
  collect(query, types, [&](const Batch& batch) {
    for (size_t row = 0; row < batch.rows; ++row) {
      auto& values = rows.emplace_back();
      for (const Column& column : batch.columns) values.emplace_back(column.value(row));
    }
  });
  return rows;
}

RowDigest Runner::store(const ending::Part& store, const std::function<std::string()>& query, TableWrite* write) {
  connection_.requireShared(prepareParts(store));
  std::vector<std::string> parts;
  collect(query(), {Kind::Bytes}, [&](const Batch& batch) {
    parts.insert(parts.end(), batch.columns[0].texts(), batch.columns[0].texts() + batch.rows);
  });
  return gatherParts(store, std::move(parts), write, context_);
}

}  // namespace drover::spark
