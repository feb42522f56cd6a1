// Reads tables stored as text, hive or csv.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "engine/storage/tables/text_tables.h"
#include "engine/storage/text/field_scan.h"
#include "engine/storage/text/utf8.h"
#include "engine/values/text.h"

namespace drover {
namespace {

using Format = TableFormat::Kind;

constexpr std::string_view kImportHint =
    "correct the value or the field's type; `drover import` reads other spellings of numbers and dates";

// Where a file has the table's fields.
struct Heading {
  std::vector<size_t> positions;
  size_t width = 0;
  size_t rows = 0;  // before the data
};

// "Order Date" is the field order_date.
std::string plainName(std::string_view name) {
  std::string plain = lowerCase(name);
  std::erase_if(plain, [](char c) { return (c & 0x80) == 0 && !isLetter(c) && !isDigit(c); });
  return plain;
}

bool isBlank(const FieldIndex& index, size_t row) {
  return index.width(row) == 1 && trimmed(index.field(row, 0)).empty();
}

// For each field, where the row names it.
std::vector<std::optional<size_t>> findNames(const FieldIndex& index, size_t row, const DelimitedLayout& layout) {
  std::unordered_map<std::string, size_t> exact, plain;
  for (size_t i = 0; i < index.width(row); ++i) {
    exact.emplace(lowerCase(index.field(row, i)), i);
    plain.emplace(plainName(index.field(row, i)), i);
  }
  std::vector<std::optional<size_t>> places;
  for (const TableField& field : layout.fields) {
    if (const auto found = exact.find(lowerCase(field.name)); found != exact.end()) {
      places.emplace_back(found->second);
    } else {
      const auto similar = plain.find(plainName(field.name));
      places.push_back(similar == plain.end() ? std::nullopt : std::optional(similar->second));
    }
  }
  return places;
}

Heading byPosition(const DelimitedLayout& layout, size_t rows) {
  Heading heading{std::vector<size_t>(layout.fields.size()), layout.fields.size(), rows};
  std::ranges::iota(heading.positions, 0);
  return heading;
}

// A header may stand below a title. Without one, a first row that only spells the names of several fields is no data.
Heading findHeading(const FieldIndex& index, const DelimitedLayout& layout, const BlockOrigin& origin) {
  constexpr size_t kLongestTitle = 20;
  const bool declared = layout.header.value_or(false);
  if (!layout.csv || (!declared && (layout.header || layout.fields.size() < 2))) return byPosition(layout, declared);
  size_t first = 0;
  while (first < index.rows() && isBlank(index, first)) ++first;
  if (first == index.rows()) return byPosition(layout, declared ? first : 0);

  for (size_t row = first; row < std::min(index.rows(), first + (declared ? kLongestTitle : 1)); ++row) {
    const auto places = findNames(index, row, layout);
    if (std::ranges::contains(places, std::optional<size_t>())) continue;
    Heading heading{{}, index.width(row), row + 1};
    for (const auto& place : places) heading.positions.push_back(place.value_or(0));
    return heading;
  }
  if (!declared) return byPosition(layout, 0);
  const auto places = findNames(index, first, layout);
  for (size_t i = 0; i < places.size(); ++i) {
    if (places[i].value_or(i) == i) continue;
    const auto& missing = layout.fields[std::ranges::find(places, std::optional<size_t>()) - places.begin()];
    throw Error(Fault::Data,
                fmt::format("{}: the header has no '{}', and has '{}' in another place than the table",
                            origin.place(index.line(first)), missing.name, layout.fields[i].name),
                {}, "give the fields the header's names");
  }
  return byPosition(layout, first + 1);
}

struct Scan {
  DelimitedLayout layout;
  std::vector<WantedField> wanted;
  std::vector<Heading> headings;  // of each csv file that has several blocks; set before any of them is parsed
};

class TableParser : public FieldParser {
 public:
  TableParser(std::shared_ptr<const Scan> scan, Context& context)
      : FieldParser(scan->layout.splitter(), scan->wanted.size(), context),
        scan_(std::move(scan)),
        layout_(scan_->layout),
        heading_(byPosition(layout_, 0)) {}

  void start(Block block) override {
    FieldParser::start(block);
    if (block.startsFile) {
      heading_ = findHeading(index_, layout_, *block.origin);
    } else if (layout_.csv) {
      heading_ = scan_->headings[block.file];
    }
    const size_t before = block.startsFile ? heading_.rows : 0;
    if (before == 0 && index_.allRowsHaveWidth(heading_.width)) return;
    index_.dropRows([&](size_t row) {
      if (row < before || (heading_.width > 1 && isBlank(index_, row))) return true;
      if (index_.width(row) != heading_.width) checkWidth(row);
      return false;
    });
  }

 private:
  // Hive pads and cuts rows, and tables rely on it. Still, a row without any delimiter has another one.
  void checkWidth(size_t row) const {
    const size_t width = index_.width(row);
    if (layout_.kind == Format::Hive && width > 1) return;
    size_t used = width;
    while (used > heading_.width && index_.field(row, used - 1).empty()) --used;
    if (used == heading_.width) return;
    throw Error(Fault::Data,
                fmt::format("{}: this row has {} field{} instead of {}; it starts with {}",
                            block_.origin->place(index_.line(row)), width, width == 1 ? "" : "s", heading_.width,
                            quoteExcerpt(index_.field(row, 0))),
                {},
                fmt::format("the table's delimiter is {:?}; set `delimiter` under `storedAs` if the file has "
                            "another, or correct the row",
                            layout_.delimiter));
  }

  Column makeColumn(size_t index, Arena& arena) override {
    const WantedField& wanted = scan_->wanted[index];
    const FitTarget target = wanted.target();
    const Zone& zone = context_.settings.zone;
    const FieldTexts texts = textsOf(wanted, arena);
    if (wanted.mapKey() && layout_.kind == Format::Text && !layout_.nesting &&
        target.type.children[0].kind == HiveType::Kind::String &&
        !narrowToMapKey(texts, *wanted.mapKey(), Kind::Bytes)) {
      return wanted.deliverValues(require(fitFields(texts, target.child(1), arena), texts, wanted), rows_, zone, arena);
    }
    const FieldTexts whole = wanted.mapKey() ? textsOf(wanted, arena) : texts;
    return wanted.deliver(require(convert(whole, target, arena), whole, wanted), rows_, zone, arena);
  }

  FieldTexts textsOf(const WantedField& wanted, Arena& arena) {
    const bool exists = wanted.position() < heading_.positions.size();
    NullFields rule = layout_.nullAs.empty() ? NullFields::Empty : NullFields::None;
    if (layout_.csv) rule = NullFields::EmptyUnlessQuoted;
    const FieldTexts texts = fields(exists ? heading_.positions[wanted.position()] : kLongestRecord, rule, arena);
    for (size_t row = 0; row < rows_ && !layout_.nullAs.empty(); ++row) {
      if (texts.texts[row] != layout_.nullAs || (layout_.csv && FieldIndex::isQuoted(texts.texts[row]))) continue;
      texts.texts[row] = {};
      texts.nulls[row] = true;
    }
    if (layout_.csv && !texts.isUtf8 && wanted.field().type.kind != HiveType::Kind::Binary) requireUtf8(texts);
    return texts;
  }

  void requireUtf8(const FieldTexts& texts) const {
    for (size_t row = 0; row < rows_; ++row) {
      if (isValidUtf8(texts.texts[row])) continue;
      throw Error(Fault::Data, place(row) + ": this is not UTF-8 text", {},
                  "save the file as UTF-8, or use `drover import --encoding`");
    }
  }

  FittedColumn convert(const FieldTexts& texts, FitTarget target, Arena& arena) {
    if (layout_.nesting && layout_.spellsAsHive(target.type)) {
      return fitEach(rows_, target, arena, [&](size_t row) {
        return texts.nulls[row] ? Value() : layout_.nesting->read(texts.texts[row], target, arena);
      });
    }
    if (!layout_.csv || target.type.children.empty()) return fitFields(texts, target, arena);
    // We write JSON there, and CSVExcelStorage writes Pig's notation.
    return fitEach(rows_, target, arena, [&](size_t row) {
      const std::string_view text = texts.texts[row];
      const auto kind = text.starts_with('[') ? JsonMember::Kind::Array : JsonMember::Kind::Object;
      const auto value = json_.read({{}, kind, text}, target, arena);
      return value ? value : fitValue({Kind::Bytes, text}, target, arena);
    });
  }

  Column require(const FittedColumn& column, const FieldTexts& texts, const WantedField& wanted) const {
    if (column) return *column;
    const std::string_view text = texts.texts[column.error()];
    const bool isHeader = block_.startsFile && plainName(text) == plainName(wanted.field().name);
    throw Error(Fault::Data, fmt::format("{}: {}", place(column.error()), misfitMessage(text, wanted.field())), {},
                isHeader ? "if the file has a header, set `header: true` under `storedAs`" : std::string(kImportHint));
  }

  std::string place(size_t row) const { return block_.origin->place(index_.line(firstRow_ + row)); }

  std::shared_ptr<const Scan> scan_;
  const DelimitedLayout& layout_;
  Heading heading_;
  JsonValueReader json_;
};

Framing csvFraming(std::shared_ptr<Scan> scan, CsvDialect csv) {
  return [scan = std::move(scan), csv](const Block& bytes) {
    const size_t whole = csv.wholeRecords(bytes.text());
    if (!bytes.startsFile || bytes.endsFile || whole == 0) return whole;
    ByteBuffer copy;
    copy.append(bytes.text().substr(0, whole));
    Block first{copy.data(), whole};
    FieldIndex index;
    csv.split(first, index);
    scan->headings[bytes.file] = findHeading(index, scan->layout, *bytes.origin);
    return whole;
  };
}

}  // namespace

std::unique_ptr<Source> scanDelimitedTable(std::vector<Path> files, const DelimitedLayout& layout,
                                           const std::vector<ScanColumn>& columns, Context& context) {
  const auto scan = std::make_shared<Scan>(layout, wantedFields(columns, layout.fields));
  scan->headings.resize(files.size());
  return scanBlocks(
      {std::move(files), layout.csv ? csvFraming(scan, *layout.csv) : Framing()},
      [scan, &context] { return std::make_unique<TableParser>(scan, context); }, context);
}

}  // namespace drover
