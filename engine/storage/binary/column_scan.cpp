// Shares out files of columns among threads, and brings each file's columns to the types that are asked for.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>
#include <mutex>

#include "engine/storage/binary/column_files.h"
#include "engine/storage/io/decoders.h"
#include "engine/storage/locations.h"
#include "engine/storage/tables/fit.h"
#include "engine/values/print.h"
#include "system/ascii.h"

namespace drover {
namespace {

constexpr uint64_t kSmallFile = 1 << 20;  // is never cut, and is opened only by the thread that reads it
constexpr size_t kMostJoined = 128;
constexpr uint64_t kSplitRows = 200'000;  // at least, since each split starts a query or seeks in every column

using Places = std::vector<std::optional<size_t>>;

// Hive leaves the names out of its ORC files, and calls the columns _col0, _col1 and so on.
Places findPlaces(const std::vector<std::string>& wanted, const std::vector<std::string>& found) {
  const bool byPosition = std::ranges::all_of(found, [](const std::string& name) { return name.starts_with("_col"); });
  Places places;
  for (const std::string& name : wanted) {
    auto match = std::ranges::find(found, name);
    if (match == found.end()) {
      match = std::ranges::find_if(found, [&](const std::string& other) { return equalsIgnoringCase(name, other); });
    }
    const size_t place = match == found.end() && byPosition ? places.size() : match - found.begin();
    places.push_back(place < found.size() ? std::optional(place) : std::nullopt);
  }
  return places;
}

bool isFound(const std::optional<size_t>& place) { return place.has_value(); }

// Puts the members of structs into the order of `wanted`. Structs with no name in common go by position.
void alignMembers(NestedColumn& column, HiveType& type, const HiveType& wanted, Arena& arena) {
  if (type.kind != wanted.kind) return;
  if (const Places places = findPlaces(wanted.names, type.names); std::ranges::any_of(places, isFound)) {
    const Column nothing = Column::make(Kind::CharArray, column.rows, arena);
    std::vector<NestedColumn> members;
    std::vector<HiveType> types;
    for (const auto& place : places) {
      members.push_back(place ? column.children[*place] : NestedColumn{column.rows, nothing.nulls, nothing.data});
      types.push_back(place ? type.children[*place] : HiveType());
    }
    column.children = std::move(members);
    type = {.kind = type.kind, .children = std::move(types), .names = wanted.names};
  }
  for (size_t i = 0; i < std::min(type.children.size(), wanted.children.size()); ++i) {
    alignMembers(column.children[i], type.children[i], wanted.children[i], arena);
  }
}

class ColumnSource : public Source {
 public:
  ColumnSource(const ColumnFormat& format, std::vector<Path> files, const std::vector<TableField>& fields,
               const std::vector<ScanColumn>& columns, Context& context)
      : format_(format),
        files_(std::move(files)),
        names_(structOf(fields).names),
        wanted_(wantedFields(columns, fields)),
        context_(context) {
    for (const Path& file : files_) {
      context.noteInput(file);
      totalBytes_ += sizes_.emplace_back(File::openForReading(file).size());
    }
  }

  std::unique_ptr<Reader> reader() override { return std::make_unique<ColumnReader>(*this); }
  size_t splits() const override { return files_.size() + totalBytes_ / (kSmallFile / 4); }
  uint64_t expectedRows() const override { return totalBytes_ / 16 + 1; }
  double progress() const override { return static_cast<double>(doneBytes_) / static_cast<double>(totalBytes_ + 1); }

 private:
  struct Split {
    size_t file = 0;
    std::optional<ColumnFile::Rows> rows;
    uint64_t bytes = 0;
    size_t files = 1;  // small ones that follow each other
  };

  class ColumnReader : public Reader {
   public:
    explicit ColumnReader(ColumnSource& source) : source_(source) {}

    std::optional<size_t> nextSplit() override {
      source_.doneBytes_ += std::exchange(split_.bytes, 0);
      const std::scoped_lock lock(source_.mutex_);
      if (source_.planned_.empty()) {
        if (source_.nextFile_ == source_.files_.size()) return std::nullopt;
        planSplits(source_.nextFile_++);
      }
      split_ = source_.planned_.front();
      source_.planned_.pop_front();
      rowsRead_.reset();
      return source_.nextSplit_++;
    }

    bool read(Batch& batch, Arena& arena) override {
      if (!rowsRead_) start();
      if (isJoined_) {
        try {
          return readBatch(batch, arena);
        } catch (const Error& error) {
          if (error.fault() == Fault::Data) findFault(batch, arena);
          throw;
        }
      }
      while (!readBatch(batch, arena)) {
        if (--split_.files == 0) return false;
        ++split_.file;
        startFile();
      }
      return true;
    }

   private:
    void start() {
      if (split_.files == 1 || !openJoined()) return startFile();
      file_->select(selected_, std::nullopt);
      rowsRead_ = 0;
    }

    void startFile() {
      open(split_.file);
      file_->select(selected_, split_.rows);
      rowsRead_ = 0;
    }

    // Files that were read as one are read again apart, for an error that names the right one.
    void findFault(Batch& batch, Arena& arena) {
      const Arena::Mark mark = arena.mark();
      for (; split_.files > 0; --split_.files, ++split_.file) {
        for (startFile(); readBatch(batch, arena);) arena.rewind(mark);
      }
    }

    bool readBatch(Batch& batch, Arena& arena) {
      const uint64_t before = rowsRead_.value_or(0);
      batch.rows = file_->read(columns_, arena);
      rowsRead_ = before + batch.rows;
      if (batch.rows == 0) {
        if (split_.rows && split_.rows->count != before) throw damagedFile(name(), "it has other rows than it lists");
        return false;
      }
      firstRow_ = split_.rows.value_or(ColumnFile::Rows()).first + before;
      batch.columns.clear();
      for (const WantedField& wanted : source_.wanted_) {
        const Column column = fitted(wanted, batch.rows, arena);
        batch.columns.push_back(wanted.deliver(column, batch.rows, source_.context_.settings.zone, arena));
      }
      return true;
    }

    void planSplits(size_t file) {
      const uint64_t bytes = source_.sizes_[file];
      if (bytes <= kSmallFile) return source_.planSmallFiles(file);
      std::vector<ColumnFile::Rows> ranges;
      uint64_t rows = 0;
      open(file);
      for (const uint64_t run : file_->runs()) {
        if (ranges.empty() || ranges.back().count >= kSplitRows) ranges.push_back({rows});
        ranges.back().count += run;
        rows += run;
      }
      if (ranges.size() <= 1) return source_.planned_.push_back({file, std::nullopt, bytes});
      for (const auto& range : ranges) source_.planned_.push_back({file, range, bytes / ranges.size()});
    }

    void open(size_t file) {
      if (file_ && file == openFile_ && !isJoined_) return;
      file_.reset();
      isJoined_ = false;
      file_ = source_.format_.open(source_.files_[file], source_.context_);
      findFields(file);
    }

    // What is wrong with one of the files is reported when it is opened alone.
    bool openJoined() {
      file_.reset();
      try {
        file_ =
            source_.format_.openAlike(std::span(source_.files_).subspan(split_.file, split_.files), source_.context_);
      } catch (const Error& error) {
        if (error.fault() != Fault::Data) throw;
      }
      isJoined_ = file_ != nullptr;
      if (isJoined_) findFields(split_.file);
      return isJoined_;
    }

    void findFields(size_t file) {
      openFile_ = file;
      const std::vector<std::string> found = structOf(file_->fields()).names;
      places_ = findPlaces(source_.names_, found);
      if (!places_.empty() && std::ranges::none_of(places_, isFound)) {
        throw Error(Fault::Data, fmt::format("{} has none of the fields {}: its own are {}", name(),
                                             fmt::join(source_.names_, ", "), fmt::join(found, ", ")));
      }
      std::set<size_t> selected;
      for (const WantedField& wanted : source_.wanted_) {
        if (const auto place = placeOf(wanted)) selected.insert(*place);
      }
      selected_.assign(selected.begin(), selected.end());
    }

    std::optional<size_t> placeOf(const WantedField& wanted) const {
      return wanted.position() < places_.size() ? places_[wanted.position()] : std::nullopt;
    }

    Column fitted(const WantedField& wanted, size_t rows, Arena& arena) const {
      const FitTarget target = wanted.target();
      const auto place = placeOf(wanted);
      if (!place) {
        if (wanted.position() < places_.size()) noteMissing(wanted.field(), rows);
        return Column::make(pigType(target.type, target.timestamps).kind(), rows, arena);
      }
      const NestedColumn& stored = columns_[std::ranges::lower_bound(selected_, *place) - selected_.begin()];
      if (file_->fields()[*place].type == target.type)
        return putTogether(stored, target.type, target.timestamps, arena);

      NestedColumn aligned = stored;
      HiveType type = file_->fields()[*place].type;
      alignMembers(aligned, type, target.type, arena);
      const Column values = putTogether(aligned, type, Timestamps::AsText, arena);
      const FittedColumn column = fitColumn(values, rows, target, arena);
      if (column) return *column;
      throw Error(Fault::Data, fmt::format("{}, row {}: {}", name(), firstRow_ + column.error() + 1,
                                           misfitMessage(toText(values.value(column.error())), wanted.field())));
    }

    void noteMissing(const TableField& field, size_t rows) const {
      source_.context_.noteNulls(fmt::format("field '{}' ({})", field.name, field.type.text()), rows, {name()},
                                 [file = name()] { return file + ": it has no such column"; });
    }

    std::string name() const { return shownPath(source_.files_[openFile_], source_.context_.settings); }

    ColumnSource& source_;
    Split split_;
    std::unique_ptr<ColumnFile> file_;
    size_t openFile_ = 0;
    bool isJoined_ = false;  // `file_` is all of the split's files
    Places places_;          // of the table's fields in that file
    std::vector<size_t> selected_;
    std::vector<NestedColumn> columns_;
    std::optional<uint64_t> rowsRead_;  // of the split, once it is started
    uint64_t firstRow_ = 0;             // of the batch
  };

  void planSmallFiles(size_t first) {
    Split split{first, std::nullopt, sizes_[first]};
    for (; format_.openAlike && nextFile_ < files_.size() && split.files < kMostJoined; ++nextFile_, ++split.files) {
      if (sizes_[nextFile_] > kSmallFile || split.bytes > 4 * kSmallFile) break;
      split.bytes += sizes_[nextFile_];
    }
    planned_.push_back(split);
  }

  const ColumnFormat& format_;
  const std::vector<Path> files_;
  const std::vector<std::string> names_;
  const std::vector<WantedField> wanted_;
  Context& context_;
  std::vector<uint64_t> sizes_;
  uint64_t totalBytes_ = 0;
  std::atomic<uint64_t> doneBytes_ = 0;

  std::mutex mutex_;
  std::deque<Split> planned_;
  size_t nextFile_ = 0, nextSplit_ = 0;
};

}  // namespace

std::unique_ptr<Source> scanColumnFiles(const ColumnFormat& format, const std::vector<Path>& files,
                                        const std::vector<TableField>& fields, const std::vector<ScanColumn>& columns,
                                        Context& context) {
  return std::make_unique<ColumnSource>(format, files, fields, columns, context);
}

}  // namespace drover
