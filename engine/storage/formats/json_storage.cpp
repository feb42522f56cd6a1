// JsonStorage: an object for each row.
#include <fmt/format.h>

#include "engine/storage/formats/formats.h"
#include "engine/storage/formats/schema_file.h"
#include "engine/storage/io/part_files.h"
#include "engine/storage/text/json_text.h"
#include "engine/values/cast.h"
#include "engine/values/print.h"

namespace drover {
namespace {

// With the brace or comma before it, and the colon.
void appendName(const Type& tuple, size_t index, ByteBuffer& out) {
  const auto& fields = tuple.fields();
  out.append(index == 0 ? '{' : ',');
  const bool hasName = index < fields.size() && !fields[index].name.empty();
  hasName ? appendJsonString(fields[index].name, out) : appendJsonString(fmt::format("${}", index), out);
  out.append(':');
}

void appendValue(Value value, const Type& type, ByteBuffer& out, Arena& scratch) {
  if (value.kind() != type.kind() || !isContainer(value.kind())) {
    // A bytearray is a string, whatever it holds.
    const bool isHidden = type.kind() == Kind::Any && !value.isNull() && value.kind() < Kind::CharArray;
    return isHidden ? appendJsonString(toText(value), out) : appendJsonScalar(value, out, scratch);
  }
  size_t index = 0;
  for (const Value member : value.members()) {
    if (value.kind() == Kind::Tuple) {
      appendName(type, index, out);
      appendValue(member, type.fieldType(index), out, scratch);
    } else if (value.kind() == Kind::Bag) {
      out.append(index == 0 ? '[' : ',');
      appendValue(member, type.member(), out, scratch);
    } else {
      out.append(index == 0 ? '{' : index % 2 == 0 ? ',' : ':');
      appendValue(member, Kind::Any, out, scratch);
    }
    ++index;
  }
  if (index == 0) out.append(value.kind() == Kind::Bag ? '[' : '{');
  out.append(value.kind() == Kind::Bag ? ']' : '}');
}

RowFormat jsonFormat(const Type& row) {
  std::vector<std::string> names;
  for (size_t i = 0; i < row.fields().size(); ++i) {
    ByteBuffer name;
    appendName(row, i, name);
    names.emplace_back(name.view());
  }
  return [row, names](const Batch& batch, ByteBuffer& out, Arena& scratch) {
    const auto& fields = row.fields();
    for (size_t at = 0; at < batch.rows; ++at) {
      for (size_t i = 0; i < names.size(); ++i) {
        out.append(names[i]);
        appendValue(batch.columns[i].value(at), fields[i].type, out, scratch);
      }
      out.append(names.empty() ? "{}\n" : "}\n");
    }
  };
}

}  // namespace

Writing writeJson(const FormatCall& call) {
  const auto open = [&context = call.context](const StoreRequest& request) {
    return writeParts(request, {.format = jsonFormat(request.row),
                                .codec = outputCodec(request, context.settings),
                                .finished = [request] { writeSchemaFiles(request.folder, request.row, '\t'); }});
  };
  return {open, [call](const Type& row) { call.requireSchema(row); }};
}

}  // namespace drover
