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

std::string nameOf(const Type& tuple, size_t index) {
  const auto& fields = tuple.fields();
  return index < fields.size() && !fields[index].name.empty() ? fields[index].name : fmt::format("${}", index);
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
      out.append(index == 0 ? '{' : ',');
      appendJsonString(nameOf(type, index), out);
      out.append(':');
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
  for (size_t i = 0; i < row.fields().size(); ++i) names.push_back(nameOf(row, i));
  return jsonLines(names, [row](Value value, size_t field, ByteBuffer& out, Arena& scratch) {
    appendValue(value, row.fieldType(field), out, scratch);
  });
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
