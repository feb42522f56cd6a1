#include "engine/tables/text_rows.h"

#include "engine/storage/table_types.h"
#include "engine/storage/tables/spellings.h"
#include "engine/tables/table_loader.h"
#include "engine/values/print.h"

namespace drover {
namespace {

Cell toCell(Value value, const HiveType* asJson, ByteBuffer& json, Arena& arena) {
  if (value.isNull()) return std::nullopt;
  if (value.kind() == Kind::CharArray || value.kind() == Kind::Bytes) return value.bytes();
  if (asJson && isContainer(value.kind())) {
    json.clear();
    appendAsJson(value, *asJson, json, arena);
    return arena.copy(json.view());
  }
  TextBuilder text(arena);
  print(value, text);
  return text.finish();
}

void sendSplits(Source& source, const std::vector<TableField>& fields, Nesting nesting, Context& context,
                RowReceiver& receiver) {
  const auto reader = source.reader();
  Arena arena;
  Batch batch;
  ByteBuffer json;
  std::vector<Cell> cells;
  while (reader->nextSplit()) {
    for (; reader->read(batch, arena); arena.reset()) {
      context.checkCancelled();
      for (size_t row = 0; row < batch.rows; ++row) {
        cells.clear();
        if (fields.empty()) {
          for (const Value value : batch.columns[0].value(row).members())
            cells.push_back(toCell(value, nullptr, json, arena));
        }
        for (size_t i = 0; i < fields.size(); ++i) {
          const HiveType* asJson = nesting == Nesting::Json ? &fields[i].type : nullptr;
          cells.push_back(toCell(batch.columns[i].value(row), asJson, json, arena));
        }
        if (!receiver.row(cells)) return;
      }
    }
  }
}

}  // namespace

void RowCollector::begin(const std::vector<TableField>& fields) {
  columns = fields;
  rows.clear();
  more = false;
  seen_ = 0;
}

bool RowCollector::row(std::span<const Cell> cells) {
  if (seen_++ < offset_) return true;
  more = rows.size() == limit_;
  if (!more) rows.emplace_back(cells.begin(), cells.end());
  return !more;
}

std::vector<ScanColumn> columnsAsText(const std::vector<TableField>& fields) {
  std::vector<ScanColumn> columns;
  for (const TableField& field : fields) {
    columns.push_back({static_cast<int>(columns.size()), pigType(field.type, Timestamps::AsText), field.name});
  }
  return columns;
}

void sendRows(Source& source, const std::vector<TableField>& fields, Nesting nesting, Context& context,
              RowReceiver& receiver) {
  receiver.begin(fields);
  sendSplits(source, fields, nesting, context, receiver);
  receiver.end();
}

void readTable(const Table& table, Context& context, RowReceiver& receiver) {
  const Table known = withFieldsOfFiles(table, context);
  const auto fields = known.layout.fields.empty() ? std::vector<TableField>() : allFields(known);
  ScanRequest request{columnsAsText(fields)};
  if (fields.empty()) request.columns.push_back({ScanColumn::kWholeRow, Type::openTuple(Kind::Bytes)});
  const bool isText = known.layout.format.value_or(TableFormat()).kind == TableFormat::Kind::Text;
  const auto loader = makeTableLoader(known, context);
  sendRows(*loader->open(request), fields, isText ? Nesting::Pig : Nesting::Json, context, receiver);
}

}  // namespace drover
