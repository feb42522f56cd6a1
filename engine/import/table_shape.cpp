#include "engine/import/table_shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "diagnostics/error.h"
#include "engine/import/spellings.h"
#include "engine/values/text.h"

namespace drover::importing {
namespace {

constexpr size_t kSampleRows = 500;
constexpr size_t kMostColumns = 10'000;

struct Row {
  std::vector<std::string> cells;
  size_t record = 0;
  std::string place;

  std::string_view cell(size_t i) const { return i < cells.size() ? trimmed(cells[i]) : std::string_view(); }
  size_t filled() const {
    return std::ranges::count_if(cells, [](const std::string& text) { return !trimmed(text).empty(); });
  }
};

struct Sample {
  Dialect dialect;
  std::vector<Row> rows;  // none is blank
  size_t width = 1;       // the most common
  double share = 0;       // of the rows that have it
  bool hasStrayQuotes = false;
};

Sample takeSample(const Path& file, const Dialect& dialect, Context& context) {
  Sample sample{dialect};
  size_t records = 0;
  forEachRecord(file, dialect, context, [&](const Record& record) {
    if (!record.isBlank()) {
      Row& row =
          sample.rows.emplace_back(std::vector<std::string>(), records, sample.rows.size() < 50 ? record.place() : "");
      for (const auto& [text, quoted] : record.cells) {
        row.cells.emplace_back(text);
        sample.hasStrayQuotes |= record.padded && !quoted && text.starts_with('"');
      }
    }
    ++records;
    return sample.rows.size() < kSampleRows;
  });

  std::map<size_t, size_t> widths;
  size_t counted = 0;
  for (const Row& row : sample.rows) {
    if (row.cells.size() == 1 && row.cell(0).starts_with('#')) continue;
    ++counted;
    ++widths[row.cells.size()];
  }
  for (const auto [width, count] : widths) {
    if (const double share = static_cast<double>(count) / counted; share >= sample.share) {
      sample.width = width;
      sample.share = share;
    }
  }
  return sample;
}

Sample sampleWith(char delimiter, const Path& file, Context& context) {
  // Hive's own format has no quotes.
  if (delimiter == '\x01') return takeSample(file, {delimiter, Dialect::Quotes::None}, context);
  try {
    Sample sample = takeSample(file, {delimiter}, context);
    return sample.hasStrayQuotes ? takeSample(file, {delimiter, Dialect::Quotes::Anywhere}, context) : sample;
  } catch (const Error&) {
    // Nor have many files of tabs, in which a quote is then a character like any other.
    if (delimiter != '\t') throw;
    return takeSample(file, {delimiter, Dialect::Quotes::None}, context);
  }
}

Sample chooseDelimiter(const ImportOptions& options, Context& context) {
  if (options.delimiter) {
    const std::string& given = *options.delimiter;
    if (given == "\\t" || equalsIgnoringCase(given, "tab")) return sampleWith('\t', options.file, context);
    if (given == "\\001") return sampleWith('\x01', options.file, context);
    if (given.size() != 1 || given.find_first_of("\"\r\n") == 0) {
      throw Error(Fault::Definition, "a delimiter is one ASCII character, `tab` or `\\001`");
    }
    return sampleWith(given[0], options.file, context);
  }
  Sample best = sampleWith('\x01', options.file, context);
  if (best.width > 1 || best.rows.empty()) return best;
  if (const std::string& first = best.rows[0].cells[0]; first.size() == 5 && first.starts_with("sep=")) {
    return sampleWith(first.back(), options.file, context);  // Excel's way to say it
  }

  // On a tie a comma loses, as it may be part of a number; a bar loses to a comma that makes more columns.
  std::optional<Error> failure;
  for (const char delimiter : {'\t', ';', ',', '|'}) {
    try {
      Sample sample = sampleWith(delimiter, options.file, context);
      const bool wins = best.width == 1 || sample.share > best.share ||
                        (sample.share == best.share && delimiter == '|' && sample.width >= best.width);
      if (sample.width > 1 ? wins : best.width == 1 && delimiter == ',') best = std::move(sample);
    } catch (const Error& error) {
      failure = error;
    }
  }
  if (best.width == 1 && failure) throw Error(*failure);
  return best;
}

bool isTyped(std::string_view text) {
  return isBoolean(text) || readNumber(text, '.') || readNumber(text, ',') || readMoment(text, DateOrder::DayFirst) ||
         readMoment(text, DateOrder::MonthFirst) || (!text.empty() && std::ranges::all_of(text, isDigit));
}

bool isYear(std::string_view text) { return text.size() == 4 && text >= "1800" && text <= "2199" && isTyped(text); }

class HeaderFinder {
 public:
  HeaderFinder(const Sample& sample, const ImportOptions& options)
      : rows_(sample.rows), width_(sample.width), options_(options) {
    for (size_t i = 0; i < width_; ++i) {
      size_t typed = 0, filled = 0;
      for (const Row& row : rows_) {
        if (row.cell(i).empty() || meansMissing(row.cell(i)) || row.cells.size() < width_) continue;
        typed += isTyped(row.cell(i));
        filled += typed > 0 || &row - rows_.data() > 3;  // a title and headings do not count against it
      }
      typedColumns_.push_back(2 * typed > filled);
    }
  }

  std::optional<size_t> header(std::vector<std::string>& notes) const {
    if (options_.header == false) return std::nullopt;
    const bool hasTypes = std::ranges::contains(typedColumns_, true);
    // Of the rows above the data, the fullest: others are a title, names of groups, or units.
    size_t best = 0;
    for (size_t i = 0; i < rows_.size() && !rows_[i].place.empty(); ++i) {
      if (hasTypes && isData(rows_[i])) break;
      if (rows_[i].filled() > rows_[best].filled() && (hasTypes || 2 * rows_[best].filled() <= rows_[i].filled()))
        best = i;
    }
    const Row& row = rows_[best];
    if (options_.header || repeatsGivenNames(row)) return best;
    if (hasTypes)
      return isData(row) || headingsIn(row) == 0 || 2 * row.filled() < usedColumns() ? std::nullopt
                                                                                     : std::optional(best);
    if (!options_.columns.empty() || !couldBeNames(best)) return std::nullopt;
    notes.push_back(fmt::format(
        "{}: all columns are text, and this row is taken for their names; if it is data, say --no-header", row.place));
    return best;
  }

  // Text over the numbers, such as "kg", and nothing over the text.
  bool isUnits(const Row& row) const {
    for (size_t i = 0; i < width_; ++i) {
      if (!row.cell(i).empty() && (!typedColumns_[i] || isTyped(row.cell(i)))) return false;
    }
    return true;
  }

 private:
  size_t usedColumns() const { return std::ranges::max(rows_, {}, &Row::filled).filled(); }

  size_t headingsIn(const Row& row) const {
    size_t count = 0;
    for (size_t i = 0; i < width_; ++i) {
      const std::string_view text = row.cell(i);
      count += typedColumns_[i] && !text.empty() && !meansMissing(text) &&
               (!isTyped(text) || (isYear(text) && !holdsYears(i, row)));
    }
    return count;
  }

  bool holdsYears(size_t column, const Row& except) const {
    size_t years = 0;
    for (const Row& row : rows_) years += &row != &except && isYear(row.cell(column));
    return years > 0 && 2 * years >= rows_.size() - 1;
  }

  bool isData(const Row& row) const {
    if (row.cells.size() < width_ && row.filled() <= 1) return false;
    size_t values = 0;
    for (size_t i = 0; i < width_; ++i) {
      const std::string_view text = row.cell(i);
      values += typedColumns_[i] && isTyped(text) && (!isYear(text) || holdsYears(i, row));
    }
    if (values == 0 && headingsIn(row) > 0 && rows_.size() == 1) return true;
    return values > 0 && values >= headingsIn(row) && (row.filled() > 1 || usedColumns() <= 2);
  }

  bool repeatsGivenNames(const Row& row) const {
    for (size_t i = 0; i < options_.columns.size(); ++i) {
      const std::string& given = options_.columns[i];
      if (columnName(given.substr(0, given.find(':')), i) != columnName(row.cell(i), i)) return false;
    }
    return !options_.columns.empty();
  }

  bool couldBeNames(size_t index) const {
    std::set<std::string_view> names;
    for (size_t i = 0; i < width_; ++i) {
      const std::string_view name = rows_[index].cell(i);
      if (name.empty()) continue;
      const auto repeats = [&](const Row& row) { return row.cell(i) == name && row.cells != rows_[index].cells; };
      if (!names.insert(name).second || std::ranges::any_of(std::span(rows_).subspan(index + 1), repeats)) return false;
    }
    return true;
  }

  const std::vector<Row>& rows_;
  size_t width_;
  const ImportOptions& options_;
  std::vector<bool> typedColumns_;
};

}  // namespace

TableShape findShape(const ImportOptions& options, Context& context, std::vector<std::string>& notes) {
  const Sample sample = chooseDelimiter(options, context);
  if (sample.rows.empty()) throw Error(Fault::Data, fmt::format("{} has no rows", options.file.filename().native()));
  if (sample.width > kMostColumns) {
    throw Error(Fault::Data, fmt::format("{}: a table has at most {} columns", sample.rows[0].place, kMostColumns));
  }
  TableShape shape{sample.dialect, sample.width};
  const HeaderFinder finder(sample, options);
  const auto header = finder.header(notes);

  // Without a header, only comments are surely not data.
  size_t first = header.value_or(0);
  while (!header && first + 1 < sample.rows.size() && sample.rows[first].cells.size() < sample.width &&
         (sample.rows[first].cell(0).starts_with('#') || sample.rows[first].cell(0).starts_with("sep="))) {
    ++first;
  }
  if (first > 0) {
    notes.push_back(fmt::format("{}: left out {} above the table, starting with {}", sample.rows[0].place,
                                first == 1 ? "a row" : fmt::format("{} rows", first),
                                quoteExcerpt(sample.rows[0].cell(0))));
  }
  shape.recordsBefore = first > 0 ? sample.rows[first].record : 0;
  if (!header) return shape;

  const Row& names = sample.rows[*header];
  shape.header = names.cells;
  while (trimmed(shape.header->back()).empty()) shape.header->pop_back();
  shape.width = std::max(shape.width, shape.header->size());
  shape.recordsBefore = names.record + 1;
  if (*header + 2 < sample.rows.size() && finder.isUnits(sample.rows[*header + 1])) {
    const Row& units = sample.rows[*header + 1];
    notes.push_back(fmt::format("{}: left out a row of units", units.place));
    shape.recordsBefore = units.record + 1;
  }
  return shape;
}

std::string columnName(std::string_view heading, size_t place) {
  std::string name;
  bool gap = false;
  while (!heading.empty()) {
    const char32_t code = takeCodePoint(heading);
    // Outside ASCII, all counts as a letter but the blocks of signs and punctuation.
    const bool isSign = code < 0xC0 || (code >= 0x2000 && code < 0x3040) || (code >= 0xFE00 && code < 0xFF10);
    if (code < 0x80 ? !isWordCharacter(static_cast<char>(code)) : isSign) {
      gap = !name.empty();
      continue;
    }
    if (std::exchange(gap, false)) name += '_';
    name += lowerCase(encodeCodePoint(code));
  }
  if (name.empty()) return fmt::format("c{}", place + 1);
  return isDigit(name.front()) ? "c" + name : name;
}

}  // namespace drover::importing
