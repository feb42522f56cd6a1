#include "engine/tables/table_loader.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <numeric>

#include "diagnostics/error.h"
#include "engine/storage/locations.h"
#include "engine/storage/table_formats.h"
#include "engine/values/cast.h"
#include "system/ascii.h"

namespace drover {
namespace {

bool isHCatalogClass(std::string_view name, std::string_view simpleName) {
  if (!name.ends_with(simpleName)) return false;
  name.remove_suffix(simpleName.size());
  return name.empty() || name == "org.apache.hcatalog.pig." || name == "org.apache.hive.hcatalog.pig.";
}

Constant partitionValue(std::string_view text, const TableField& field, const Type& wanted) {
  Arena arena;
  const Value typed = castValue(Value(Kind::Bytes, arena.copy(text)), pigType(field.type), Zone(), arena);
  return Constant(castValue(typed, wanted, Zone(), arena));
}

// Partitions one after another, with their values as further columns. Each is opened when its turn comes.
class PartitionedSource : public Source {
 public:
  PartitionedSource(std::shared_ptr<const Table> table, const std::vector<size_t>& chosen,
                    std::vector<ScanColumn> columns, Context& context)
      : table_(std::move(table)), columns_(std::move(columns)), context_(context) {
    for (const size_t index : chosen) {
      Part& part = parts_.emplace_back(&table_->partitions[index], filesOf(table_->partitions[index]));
      for (const Path& file : part.files) bytes_ += std::filesystem::file_size(file);
    }
  }

  std::unique_ptr<Source::Reader> reader() override { return std::make_unique<Reader>(*this); }
  size_t splits() const override { return context_.settings.threads; }
  uint64_t expectedRows() const override { return bytes_ / (8 * std::max<size_t>(table_->layout.fields.size(), 1)); }
  double progress() const override { return parts_.empty() ? 1 : static_cast<double>(finished_) / parts_.size(); }

 private:
  struct Part {
    const TablePartition* partition;
    std::vector<Path> files;
  };

  struct OpenPart {
    std::unique_ptr<Source> source;
    std::vector<std::optional<Constant>> constants;  // for each column; absent if the files have it
  };

  class Reader : public Source::Reader {
   public:
    explicit Reader(PartitionedSource& whole) : whole_(whole) {}

    std::optional<size_t> nextSplit() override {
      const std::lock_guard lock(whole_.mutex_);
      for (; whole_.finished_ < whole_.parts_.size(); ++whole_.finished_) {
        if (!whole_.current_) whole_.current_ = whole_.openPart(whole_.parts_[whole_.finished_]);
        if (part_ != whole_.current_) {
          inner_.reset();
          part_ = whole_.current_;
          inner_ = part_->source->reader();
        }
        if (inner_->nextSplit()) return whole_.nextSplit_++;
        whole_.current_.reset();
      }
      return std::nullopt;
    }

    bool read(Batch& batch, Arena& arena) override {
      if (!inner_->read(stored_, arena)) return false;
      batch.rows = stored_.rows;
      batch.columns.clear();
      auto stored = stored_.columns.begin();
      for (size_t i = 0; i < whole_.columns_.size(); ++i) {
        const auto& constant = part_->constants[i];
        if (!constant) {
          batch.columns.push_back(*stored++);
          continue;
        }
        const Value value = Value::decode(arena.copy(constant->tagged()));
        batch.columns.push_back(Column::repeat(whole_.columns_[i].type.kind(), value, batch.rows, arena));
      }
      return true;
    }

   private:
    PartitionedSource& whole_;
    std::shared_ptr<OpenPart> part_;
    std::unique_ptr<Source::Reader> inner_;
    Batch stored_;
  };

  std::optional<size_t> partitionFieldOf(const ScanColumn& column) const {
    const auto stored = static_cast<int>(table_->layout.fields.size());
    if (column.field < stored || column.field >= stored + std::ssize(table_->partitionFields)) return std::nullopt;
    return column.field - stored;
  }

  std::shared_ptr<OpenPart> openPart(const Part& part) const {
    const auto& earlier = part.partition->layout;
    auto open = std::make_shared<OpenPart>();
    std::vector<ScanColumn> stored;
    for (const ScanColumn& column : columns_) {
      auto& constant = open->constants.emplace_back();
      if (const auto field = partitionFieldOf(column)) {
        constant = partitionValue(part.partition->values[*field], table_->partitionFields[*field], column.type);
      } else if (!earlier || table_->layout.fields.empty()) {
        stored.push_back(column);
      } else if (const auto place = findField(earlier->fields, table_->layout.fields[column.field].name)) {
        stored.emplace_back(column).field = static_cast<int>(*place);
      } else {
        constant = Constant(Value());
      }
    }
    open->source = scanTable(part.files, earlier.value_or(table_->layout), stored, context_);
    return open;
  }

  std::shared_ptr<const Table> table_;
  std::vector<ScanColumn> columns_;
  Context& context_;
  std::vector<Part> parts_;
  uint64_t bytes_ = 0;

  std::mutex mutex_;
  std::atomic<size_t> finished_ = 0;
  std::shared_ptr<OpenPart> current_;
  size_t nextSplit_ = 0;
};

class TableLoader : public Loader {
 public:
  TableLoader(Table table, Context& context) : context_(context) {
    table = withFieldsOfFiles(std::move(table), context);
    if (table.layout.fields.empty()) table.partitionFields.clear();  // rows of unknown width have no place for them
    table_ = std::make_shared<const Table>(std::move(table));
  }

  Type rowType() override {
    return table_->layout.fields.empty() ? Type::openTuple(Kind::Bytes) : pigRowType(allFields(*table_));
  }

  bool looksUpMapKeys() const override { return true; }

  Partitioning partitioning() override {
    const auto& fields = table_->partitionFields;
    Partitioning result;
    if (fields.empty()) return result;
    for (size_t i = 0; i < fields.size(); ++i) result.fields.push_back(table_->layout.fields.size() + i);
    for (const TablePartition& partition : table_->partitions) {
      auto& values = result.values.emplace_back();
      for (size_t i = 0; i < fields.size(); ++i) {
        values.push_back(partitionValue(partition.values[i], fields[i], pigType(fields[i].type)));
      }
    }
    return result;
  }

  std::unique_ptr<Source> open(const ScanRequest& request) override {
    requireData(*table_);
    std::vector<size_t> chosen(table_->partitions.size());
    std::ranges::iota(chosen, 0);
    if (request.partitions) chosen = *request.partitions;

    const auto isStored = [&](const ScanColumn& column) { return column.field < std::ssize(table_->layout.fields); };
    const auto hasOwnLayout = [&](size_t index) { return table_->partitions[index].layout.has_value(); };
    if ((!table_->partitionFields.empty() && !std::ranges::all_of(request.columns, isStored)) ||
        std::ranges::any_of(chosen, hasOwnLayout)) {
      return std::make_unique<PartitionedSource>(table_, chosen, request.columns, context_);
    }
    std::vector<Path> files;
    for (const size_t index : chosen) std::ranges::move(filesOf(table_->partitions[index]), std::back_inserter(files));
    return scanTable(files, table_->layout, request.columns, context_);
  }

 private:
  std::shared_ptr<const Table> table_;
  Context& context_;
};

}  // namespace

bool isHCatLoader(std::string_view name) { return isHCatalogClass(name, "HCatLoader"); }

bool isHCatStorer(std::string_view name) { return isHCatalogClass(name, "HCatStorer"); }

std::shared_ptr<Loader> makeTableLoader(Table table, Context& context) {
  return std::make_shared<TableLoader>(std::move(table), context);
}

std::vector<Path> filesOf(const TablePartition& partition) {
  std::vector<Path> files;
  for (const Path& path : partition.paths) {
    // A folder is read even if its own name is hidden, as that of staged data may be.
    if (auto found = visibleFiles(std::filesystem::is_directory(path) ? path / "*" : path)) {
      std::ranges::move(*found, std::back_inserter(files));
    }
  }
  return files;
}

void requireData(const Table& table) {
  if (table.absence.empty()) return;
  throw Error(Fault::Environment, fmt::format("table {} has no data", table.name), {}, table.absence);
}

Table withFieldsOfFiles(Table table, Context& context) {
  if (!table.layout.fields.empty() || !table.layout.format) return table;
  const auto kind = table.layout.format->kind;
  if (kind != TableFormat::Kind::Parquet && kind != TableFormat::Kind::Orc) return table;
  for (const TablePartition& partition : table.partitions) {
    if (const auto files = filesOf(partition); !files.empty()) {
      table.layout.fields = fieldsOfFile(files.front(), kind, context);
      break;
    }
  }
  return table;
}

std::vector<TableField> allFields(const Table& table) {
  std::vector<TableField> fields = table.layout.fields;
  fields.insert(fields.end(), table.partitionFields.begin(), table.partitionFields.end());
  return fields;
}

std::vector<std::string> fieldNames(const std::vector<TableField>& fields) {
  std::vector<std::string> names;
  for (const TableField& field : fields) names.push_back(field.name);
  return names;
}

std::optional<size_t> findField(const std::vector<TableField>& fields, std::string_view name) {
  for (size_t i = 0; i < fields.size(); ++i) {
    if (equalsIgnoringCase(fields[i].name, name)) return i;
  }
  return std::nullopt;
}

}  // namespace drover
