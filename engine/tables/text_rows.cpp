#include "engine/tables/text_rows.h"

#include "engine/storage/table_types.h"
#include "engine/tables/table_loader.h"
#include "engine/values/print.h"
#include "system/json.h"

namespace drover {
namespace {

void printJson(Value value, const HiveType& type, TextBuilder& out) {
  if (value.isNull()) return out.append("null");
  if (isNumber(value.kind()) || value.kind() == Kind::Boolean) return print(value, out);
  if (type.children.empty()) return out.append(Json(toText(value)).text());

  const bool isArray = type.kind == HiveType::Kind::Array;
  out.append(isArray ? '[' : '{');
  Members members = value.members();
  for (size_t i = 0; type.kind == HiveType::Kind::Struct ? i < type.names.size() : !members.empty(); ++i) {
    if (i > 0) out.append(',');
    const Value member = members.next();
    if (isArray) {
      const HiveType& element = type.children.front();
      printJson(element.kind == HiveType::Kind::Struct ? member : member.members().next(), element, out);
      continue;
    }
    const bool isMap = type.kind == HiveType::Kind::Map;
    out.append(Json(isMap ? member.bytes() : type.names[i]).text());
    out.append(':');
    printJson(isMap ? members.next() : member, type.children[isMap ? 1 : i], out);
  }
  out.append(isArray ? ']' : '}');
}

Cell toCell(Value value, const HiveType* asJson, TextBuilder& out) {
  if (value.isNull()) return std::nullopt;
  if (value.kind() == Kind::CharArray || value.kind() == Kind::Bytes) return value.bytes();
  if (asJson && isContainer(value.kind())) {
    printJson(value, *asJson, out);
  } else {
    print(value, out);
  }
  return out.finish();
}

void sendSplits(Source& source, const std::vector<TableField>& fields, Nesting nesting, Context& context,
                RowReceiver& receiver) {
  const auto reader = source.reader();
  Arena arena;
  Batch batch;
  std::vector<Cell> cells;
  while (reader->nextSplit()) {
    for (; reader->read(batch, arena); arena.reset()) {
      context.checkCancelled();
      TextBuilder text(arena);
      for (size_t row = 0; row < batch.rows; ++row) {
        cells.clear();
        if (fields.empty()) {
          for (const Value value : batch.columns[0].value(row).members()) cells.push_back(toCell(value, nullptr, text));
        }
        for (size_t i = 0; i < fields.size(); ++i) {
          const HiveType* asJson = nesting == Nesting::Json ? &fields[i].type : nullptr;
          cells.push_back(toCell(batch.columns[i].value(row), asJson, text));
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
