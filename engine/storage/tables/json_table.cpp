// Tables stored as json: an object on each line, whose members go by name.
#include <fmt/format.h>

#include "engine/storage/io/blocks.h"
#include "engine/storage/tables/text_tables.h"
#include "engine/storage/text/json_text.h"
#include "engine/values/text.h"

namespace drover {
namespace {

class JsonTableParser : public BlockParser {
 public:
  JsonTableParser(const std::vector<TableField>& fields, std::vector<WantedField> wanted, const Zone& zone)
      : names_(structOf(fields).names), wanted_(std::move(wanted)), zone_(zone) {}

  void start(Block block) override {
    normalizeLineEnds(block);
    rest_ = block.text();
    origin_ = block.origin;
    line_ = 0;
  }

  bool read(Batch& batch, Arena& arena) override {
    if (rest_.empty()) return false;
    members_.assign(1, {});
    lines_.clear();
    cells_.assign(kBatchRows * (names_.size() + 1), 0);
    for (; !rest_.empty() && lines_.size() < kBatchRows; ++line_) {
      const std::string_view line = rest_.substr(0, rest_.find('\n'));
      rest_.remove_prefix(line.size() + 1);
      if (const std::string_view object = trimmed(line); !object.empty()) addRow(object, arena);
    }
    batch.rows = lines_.size();
    batch.columns.clear();
    for (const WantedField& wanted : wanted_) batch.columns.push_back(makeColumn(wanted, arena));
    return batch.rows > 0;
  }

 private:
  void addRow(std::string_view object, Arena& arena) {
    const size_t first = members_.size();
    if (!object.starts_with('{') || !parser_.split(object, members_, arena)) {
      throw Error(Fault::Data,
                  fmt::format("{}: this line is no JSON object: {}", origin_->place(line_), quoteExcerpt(object)), {},
                  "a table has one object on each line, in UTF-8; `drover import` also reads an array of them");
    }
    size_t likely = 0;
    for (size_t i = first; i < members_.size(); ++i) {
      const auto field = findMemberName(members_[i].name, names_, likely);
      if (!field) continue;
      cells_[*field * kBatchRows + lines_.size()] = i;
      likely = *field + 1;
    }
    lines_.push_back(line_);
  }

  Column makeColumn(const WantedField& wanted, Arena& arena) {
    const size_t rows = lines_.size();
    const uint32_t* cells = &cells_[std::min(wanted.position(), names_.size()) * kBatchRows];
    const FitTarget target = wanted.target();
    FittedColumn column;
    if (!target.type.children.empty() || target.type.kind == HiveType::Kind::Binary) {
      column =
          fitEach(rows, target, arena, [&](size_t row) { return values_.read(members_[cells[row]], target, arena); });
    } else {
      const FieldTexts texts{arena.allocate<std::string_view>(rows), arena.allocate<bool>(rows), rows, true};
      for (size_t row = 0; row < rows; ++row) {
        const JsonMember& member = members_[cells[row]];
        texts.nulls[row] = member.kind == JsonMember::Kind::Null;
        texts.texts[row] = texts.nulls[row] ? std::string_view() : member.text;
      }
      column = fitFields(texts, target, arena);
    }
    if (column) return wanted.deliver(*column, rows, zone_, arena);
    throw Error(Fault::Data, fmt::format("{}: {}", origin_->place(lines_[column.error()]),
                                         misfitMessage(members_[cells[column.error()]].text, wanted.field())));
  }

  std::vector<std::string> names_;
  std::vector<WantedField> wanted_;
  Zone zone_;
  JsonParser parser_;
  JsonValueReader values_;
  std::string_view rest_;
  const BlockOrigin* origin_ = nullptr;
  size_t line_ = 0;
  std::vector<JsonMember> members_;  // of the batch's rows, after one null
  std::vector<uint32_t> cells_;      // for each field and row, its member
  std::vector<size_t> lines_;
};

}  // namespace

std::unique_ptr<Source> scanJsonTable(std::vector<Path> files, const std::vector<TableField>& fields,
                                      const std::vector<ScanColumn>& columns, Context& context) {
  const auto makeParser = [fields, wanted = wantedFields(columns, fields), &context] {
    return std::make_unique<JsonTableParser>(fields, wanted, context.settings.zone);
  };
  return scanBlocks({std::move(files)}, makeParser, context);
}

RowFormat jsonTableFormat(const std::vector<TableField>& fields) {
  const HiveType row = structOf(fields);
  return jsonLines(row.names, [row](Value value, size_t field, ByteBuffer& out, Arena& scratch) {
    appendAsJson(value, row.children[field], out, scratch);
  });
}

}  // namespace drover
