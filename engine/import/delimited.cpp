// CSV and its kin. One pass looks at every value; a second writes a clean copy, if the file needs one.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/import/column_profile.h"
#include "engine/import/readable_file.h"
#include "engine/import/spellings.h"
#include "engine/import/table_shape.h"
#include "engine/storage/text/csv.h"
#include "engine/tables/table_loader.h"
#include "engine/values/text.h"

namespace drover::importing {
namespace {

constexpr size_t kWriteBytes = 1 << 20;

bool startsWithTotal(const Record& record) {
  const auto first = std::ranges::find_if(record.cells, [](const Record::Cell& cell) { return !cell.text.empty(); });
  std::string_view text = first->text;
  if (text.ends_with(':')) text.remove_suffix(1);
  const auto isIt = [&](std::string_view word) { return equalsIgnoringCase(text, word); };
  return text.size() <= 11 &&
         std::ranges::any_of(std::array{"total", "totals", "grand total", "sum", "summe", "gesamt"}, isIt);
}

class DelimitedFile {
 public:
  DelimitedFile(const ImportOptions& options, Context& context)
      : options_(options), context_(context), shape_(findShape(options, context, notes_)), profiles_(shape_.width) {}

  ReadableFile makeReadable(const Path& scratch) {
    profile();
    chooseFields();
    const bool isHive = shape_.dialect.delimiter == '\x01';
    TableFormat format{isHive ? TableFormat::Kind::Hive : TableFormat::Kind::Csv};
    if (!isHive || shape_.header) format.header = shape_.header.has_value();
    if (!isHive && shape_.dialect.delimiter != ',') format.delimiter = std::string(1, shape_.dialect.delimiter);
    const bool isPlain = isHive || shape_.dialect.quotes == Dialect::Quotes::AtStart;
    if (isPlain && !untidy_ && shape_.recordsBefore == shape_.header.has_value() && fields_.size() == shape_.width &&
        std::ranges::none_of(readings_, &ColumnReading::respells)) {
      return {options_.file, {fields_, format}, notes_};
    }
    const Path copy = scratch / "clean.csv";
    writeCleanCopy(copy);
    return {copy, {fields_, TableFormat{.kind = TableFormat::Kind::Csv, .header = true}}, notes_};
  }

 private:
  // Gives each row of data with its number.
  void forEachRow(const std::function<void(const Record&, uint64_t)>& visit) {
    uint64_t records = 0, rows = 0;
    forEachRecord(options_.file, shape_.dialect, context_, [&](const Record& record) {
      if (records++ < shape_.recordsBefore) return true;
      if (record.isBlank() || repeatsHeader(record)) {
        untidy_ = true;
      } else {
        visit(record, rows++);
      }
      return true;
    });
  }

  bool repeatsHeader(const Record& record) const {
    return shape_.header && shape_.header->size() > 1 && record.cells.size() >= shape_.header->size() &&
           std::equal(shape_.header->begin(), shape_.header->end(), record.cells.begin(),
                      [](const std::string& name, const Record::Cell& cell) { return name == cell.text; });
  }

  void requireWidth(const Record& record) const {
    const size_t least = shape_.header ? shape_.header->size() : shape_.width;
    const auto beyond = std::span(record.cells).subspan(std::min(shape_.width, record.cells.size()));
    if (record.cells.size() >= least && std::ranges::all_of(beyond, &std::string_view::empty, &Record::Cell::text))
      return;
    throw Error(Fault::Data,
                fmt::format("{}: this row has {} where the table has {}; it starts with {}", record.place(),
                            record.cells.size() == 1 ? "1 field" : fmt::format("{} fields", record.cells.size()), least,
                            quoteExcerpt(record.cells[0].text)),
                {}, "mend or remove the row, or name the right --delimiter");
  }

  void profile() {
    std::vector<ColumnProfile> beforeTotal;
    std::string totalPlace;
    uint64_t rows = 0;
    forEachRow([&](const Record& record, uint64_t row) {
      rows = row + 1;
      requireWidth(record);
      untidy_ |= record.padded || record.cells.size() != shape_.width;
      if (row > 1 && startsWithTotal(record) && totalsSeen_++ == 0) {
        beforeTotal = profiles_;
        totalRow_ = row;
        totalPlace = record.place();
      }
      for (size_t i = 0; i < std::min(shape_.width, record.cells.size()); ++i) {
        const auto& [text, quoted] = record.cells[i];
        profiles_[i].add(text, record);
        quotesAll_ &= quoted || text.empty();
        untidy_ |= text.empty() && (quoted || shape_.dialect.delimiter == '\x01');
      }
    });
    if (totalRow_ && (*totalRow_ + 1 != rows || !sumsAColumn(*totalRow_))) totalRow_.reset();
    if (!totalRow_) return;
    profiles_ = std::move(beforeTotal);
    notes_.push_back(fmt::format("{}: left out a row of totals", totalPlace));
    untidy_ = true;
  }

  bool sumsAColumn(uint64_t totalRow) {
    std::vector<double> sums(2 * shape_.width);  // under either decimal mark
    bool matches = false;
    forEachRow([&](const Record& record, uint64_t row) {
      for (size_t i = 0; i < 2 * std::min(shape_.width, record.cells.size()); ++i) {
        const auto number = readNumber(record.cells[i / 2].text, i % 2 == 0 ? '.' : ',');
        if (!number) continue;
        const double value = std::strtod(number->text().c_str(), nullptr);
        matches |= row == totalRow && value != 0 && std::abs(value - sums[i]) <= 1e-3 * std::abs(value);
        sums[i] += value;
      }
    });
    return matches;
  }

  // A column goes by its own evidence, then by that of the others. A point is a decimal mark except among semicolons.
  Conventions conventionsFor(const ColumnProfile& profile) const {
    std::set<char> marks;
    std::set<DateOrder> orders;
    for (const ColumnProfile& other : profiles_) {
      const Conventions proven = other.evidence();
      if (proven.decimalMark) marks.insert(*proven.decimalMark);
      if (proven.dateOrder) orders.insert(*proven.dateOrder);
    }
    Conventions conventions = profile.evidence();
    if (!conventions.decimalMark && marks.size() == 1) conventions.decimalMark = *marks.begin();
    if (!conventions.dateOrder && orders.size() == 1) conventions.dateOrder = *orders.begin();
    if (!conventions.decimalMark && shape_.dialect.delimiter != ';' && !profile.hasCommas())
      conventions.decimalMark = '.';
    if (options_.decimalMark) conventions.decimalMark = options_.decimalMark;
    if (options_.dateOrder) conventions.dateOrder = options_.dateOrder;
    return conventions;
  }

  void chooseFields() {
    const auto& given = options_.columns;
    const size_t named = std::max<size_t>({shape_.header ? shape_.header->size() : 1, given.size()});
    while (profiles_.size() > named && profiles_.back().isEmpty()) profiles_.pop_back();
    if (!given.empty() && given.size() != profiles_.size()) {
      throw Error(Fault::Definition,
                  fmt::format("--columns names {} columns, but the file has {}", given.size(), profiles_.size()));
    }
    for (size_t i = 0; i < profiles_.size(); ++i) {
      const std::string heading = shape_.header && i < shape_.header->size() ? columnName((*shape_.header)[i], i) : "";
      const size_t colon = given.empty() ? std::string::npos : given[i].find(':');
      const std::string base = columnName(given.empty() ? heading : given[i].substr(0, colon), i);
      std::string name = base;
      for (int copy = 2; findField(fields_, name); ++copy) name = fmt::format("{}_{}", base, copy);
      untidy_ |= shape_.header && name != heading;  // a table would match its fields to the old names

      const auto type =
          colon == std::string::npos ? std::nullopt : std::optional(HiveType::parse(given[i].substr(colon + 1)));
      readings_.push_back(profiles_[i].decide(name, type, conventionsFor(profiles_[i]), notes_));
      fields_.push_back({name, readings_.back().type});
    }
    if (!shape_.header && given.empty()) notes_.emplace_back("the file has no header: name its columns with --columns");
    if (shape_.header && !given.empty() && !options_.header)
      notes_.emplace_back("--columns replaces the names in the file's header");
  }

  void writeCleanCopy(const Path& path) {
    const CsvDialect csv;
    File file = File::create(path);
    ByteBuffer out;
    for (const TableField& field : fields_) {
      csv.appendField(field.name, out);
      out.append(&field == &fields_.back() ? '\n' : ',');
    }
    forEachRow([&](const Record& record, uint64_t row) {
      if (row == totalRow_) return;
      for (size_t i = 0; i < fields_.size(); ++i) {
        const auto [text, quoted] = i < record.cells.size() ? record.cells[i] : Record::Cell();
        const bool isNull = text.empty() ? !quoted || quotesAll_ : text == "\\N" && shape_.dialect.delimiter == '\x01';
        if (const auto value = isNull ? std::nullopt : readings_[i].respell(text))
          csv.appendField(*value, out, value->empty());
        out.append(i + 1 == fields_.size() ? '\n' : ',');
      }
      if (out.size() < kWriteBytes) return;
      file.write(out.view());
      out.clear();
    });
    file.write(out.view());
    file.close();
  }

  const ImportOptions& options_;
  Context& context_;
  std::vector<std::string> notes_;
  TableShape shape_;
  std::vector<ColumnProfile> profiles_;
  std::vector<ColumnReading> readings_;
  std::vector<TableField> fields_;
  bool untidy_ = false;    // a table would not read the file as we do
  bool quotesAll_ = true;  // then "" is null, as it would be without quotes
  std::optional<uint64_t> totalRow_;
  uint64_t totalsSeen_ = 0;
};

}  // namespace

ReadableFile readableDelimited(const ImportOptions& options, const Path& scratch, Context& context) {
  return DelimitedFile(options, context).makeReadable(scratch);
}

}  // namespace drover::importing
