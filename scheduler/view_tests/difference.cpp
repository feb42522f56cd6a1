#include "scheduler/view_tests/difference.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "engine/tables/table_loader.h"
#include "engine/tables/text_rows.h"
#include "engine/values/cast.h"
#include "engine/values/compare.h"
#include "engine/values/print.h"
#include "scheduler/view_tests/rows.h"

namespace drover {
namespace {

constexpr size_t kMostExtraRows = 50;  // that are shown
constexpr size_t kNone = SIZE_MAX;

std::vector<Row> readRows(const Table& table, Context& context) {
  const bool schemaless = table.layout.fields.empty();
  ScanRequest request{columnsAsText(table.layout.fields)};
  if (schemaless) request.columns.push_back({ScanColumn::kWholeRow, Type::openTuple(Kind::Bytes)});
  const auto loader = makeTableLoader(table, context);
  const auto source = loader->open(request);
  std::vector<Row> rows;
  Arena arena;
  Batch batch;
  for (const auto reader = source->reader(); reader->nextSplit();) {
    while (reader->read(batch, arena)) {
      for (size_t at = 0; at < batch.rows; ++at) {
        Row& row = rows.emplace_back();
        if (!schemaless) {
          for (const Column& column : batch.columns) row.emplace_back(column.value(at));
          continue;
        }
        for (const Value value : batch.columns[0].value(at).members()) {
          row.emplace_back(castValue(value, Kind::CharArray, {}, arena));
        }
      }
    }
  }
  return rows;
}

// The last digits of a sum depend on the order of its terms.
bool alike(Value a, Value b) {
  if (compareValues(a, b) == 0) return true;
  if (a.kind() != b.kind()) return false;
  if (a.kind() == Kind::Float) return std::abs(a.asFloat() / b.asFloat() - 1) < 1e-6;
  return a.kind() == Kind::Double && std::abs(a.asDouble() / b.asDouble() - 1) < 1e-9;
}

size_t differingFields(const PartialRow& expected, const Row& actual) {
  return std::ranges::count_if(std::views::zip(expected, actual), [](const auto& pair) {
    const auto& [wanted, found] = pair;
    return wanted && !alike(wanted->value(), found.value());
  });
}

class Pairing {
 public:
  Pairing(const std::vector<PartialRow>& expected, const std::vector<Row>& actual, bool ordered)
      : expected_(expected), actual_(actual), partners_(actual.size(), kNone) {
    for (size_t row = 0; row < expected.size(); ++row) {
      std::vector<bool> tried(actual.size());
      if (!ordered) pair(row, tried);
      if (ordered && row < actual.size()) partners_[row] = row;
    }
    for (size_t row = 0; row < expected.size(); ++row) {
      if (partnerOf(row) == kNone) pairWithNearest(row);
    }
  }

  size_t partnerOf(size_t expected) const {
    const auto found = std::ranges::find(partners_, expected);
    return found == partners_.end() ? kNone : found - partners_.begin();
  }
  bool isPaired(size_t actual) const { return partners_[actual] != kNone; }

 private:
  // A row that gives few fields matches many, so it makes way if it can take another.
  bool pair(size_t row, std::vector<bool>& tried) {
    for (const bool displaces : {false, true}) {
      for (size_t at = 0; at < actual_.size(); ++at) {
        if (tried[at] || isPaired(at) != displaces || differingFields(expected_[row], actual_[at]) > 0) continue;
        tried[at] = true;
        if (displaces && !pair(partners_[at], tried)) continue;
        partners_[at] = row;
        return true;
      }
    }
    return false;
  }

  // So that a wrong row is shown below the one that it should have been.
  void pairWithNearest(size_t row) {
    size_t nearest = kNone, fewest = std::ranges::count_if(expected_[row], &std::optional<Constant>::has_value);
    for (size_t at = 0; at < actual_.size(); ++at) {
      const size_t count = isPaired(at) ? kNone : differingFields(expected_[row], actual_[at]);
      if (count < fewest) std::tie(nearest, fewest) = std::pair(at, count);
    }
    if (nearest != kNone) partners_[nearest] = row;
  }

  const std::vector<PartialRow>& expected_;
  const std::vector<Row>& actual_;
  std::vector<size_t> partners_;  // for each actual row
};

std::string shown(Value value) {
  if (value.isNull()) return "null";
  const std::string text = toText(value);
  const bool isPlain = !text.empty() && text != "null" && text.front() != ' ' && text.back() != ' ' &&
                       std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == ',' || c == '"'; });
  return isPlain || isContainer(value.kind()) ? text : fmt::format("{:?}", text);
}

// With the fields that `pattern` gives, or all.
std::string lineOf(char sign, const auto& row, const std::vector<TableField>& fields, const PartialRow* pattern) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!pattern || (*pattern)[i]) parts.push_back(fields[i].name + ": " + shown(std::optional(row[i])->value()));
  }
  return fmt::format("{} {{{}}}\n", sign, fmt::join(parts, ", "));
}

}  // namespace

std::string differenceOf(const Yaml& expected, const Table& written, bool ordered, Context& context) {
  const Table table = withFieldsOfFiles(written, context);
  std::vector<Row> actual = readRows(table, context);
  std::vector<TableField> fields = table.layout.fields;
  if (fields.empty()) {
    size_t width = 0;
    for (const Row& row : actual) width = std::max(width, row.size());
    for (const Yaml& row : expected.items()) width = std::max(width, row.items().size());
    for (Row& row : actual) row.resize(width);
    fields = positionalFields(width);
  }
  std::vector<PartialRow> wanted;
  for (const Yaml& row : expected.items()) wanted.push_back(readRow(row, fields));

  const Pairing pairing(wanted, actual, ordered);
  std::string text;
  bool differs = false;
  for (size_t row = 0; row < wanted.size(); ++row) {
    const size_t partner = pairing.partnerOf(row);
    const bool same = partner != kNone && differingFields(wanted[row], actual[partner]) == 0;
    differs = differs || !same;
    text += lineOf(same ? ' ' : '-', wanted[row], fields, &wanted[row]);
    if (!same && partner != kNone) text += lineOf('+', actual[partner], fields, &wanted[row]);
  }
  size_t extra = 0;
  for (size_t row = 0; row < actual.size(); ++row) {
    if (!pairing.isPaired(row) && ++extra <= kMostExtraRows) text += lineOf('+', actual[row], fields, nullptr);
  }
  if (extra > kMostExtraRows) text += fmt::format("+ and {} more\n", extra - kMostExtraRows);
  return differs || extra > 0 ? text : "";
}

}  // namespace drover
