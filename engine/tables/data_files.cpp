#include "engine/tables/data_files.h"

#include "engine/storage/io/part_files.h"
#include "engine/storage/table_formats.h"
#include "engine/tables/text_rows.h"

namespace drover {
namespace {

class CountingSink : public Sink {
 public:
  std::unique_ptr<Sink::Writer> writer() override { return std::make_unique<Writer>(rows); }
  void finish() override {}

  std::atomic<uint64_t> rows = 0;

 private:
  class Writer : public Sink::Writer {
   public:
    explicit Writer(std::atomic<uint64_t>& rows) : rows_(rows) {}
    void write(const Batch& batch) override { rows_ += batch.rows; }
    void finish() override {}

   private:
    std::atomic<uint64_t>& rows_;
  };
};

}  // namespace

uint64_t checkFiles(const std::vector<Path>& files, const TableLayout& layout, Context& context) {
  CountingSink sink;
  pump(*scanTable(files, layout, columnsAsText(layout.fields), context), sink, context);
  return sink.rows;
}

void copyDataFile(const Path& file, const Path& folder, size_t number) {
  namespace fs = std::filesystem;
  const Path copy = folder / partName(number, fileEnding(codecOfFile(file.native())));
  fs::copy_file(file, copy);
  fs::permissions(copy, fs::perms::owner_write, fs::perm_options::add);
}

}  // namespace drover
