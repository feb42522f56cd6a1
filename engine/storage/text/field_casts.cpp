#include "engine/storage/text/field_casts.h"

#include "engine/storage/text/short_numbers.h"
#include "engine/values/cast.h"
#include "engine/values/cast_column.h"

namespace drover {
namespace {

template <class T>
Column castNumbers(const FieldTexts& fields, Kind kind, std::optional<T> (*byFullRules)(std::string_view), Arena& arena,
                   Misfits& misfits) {
  T* values = arena.allocate<T>(fields.rows);
  readShortNumbers(fields, values, [&](size_t row) {
    const std::optional<T> value = byFullRules(fields.texts[row]);
    values[row] = value.value_or(0);
    fields.nulls[row] = !value;
    if (!value) misfits.add(row);
    return true;
  });
  return {kind, values, fields.nulls};
}

Column castEach(const FieldTexts& fields, const Type& type, const Zone& zone, Arena& arena, Misfits& misfits) {
  const Column column = Column::make(type.kind(), fields.rows, arena);
  for (size_t row = 0; row < fields.rows; ++row) {
    if (fields.nulls[row]) continue;
    const Value bytes(Kind::Bytes, fields.texts[row]);
    if (type.kind() == Kind::Any) {
      column.setValue(row, bytes, arena);
    } else if (!fields.texts[row].empty()) {
      column.setValue(row, castValue(bytes, type, zone, arena), arena);
      if (column.nulls[row]) misfits.add(row);
    }
  }
  return column;
}

Column castContainers(const FieldTexts& fields, const Type& type, const Zone& zone, Arena& arena, Misfits& misfits) {
  const Column column = castColumn({Kind::Bytes, fields.texts, fields.nulls}, fields.rows, type, zone, arena);
  for (size_t row = 0; row < fields.rows; ++row) {
    if (column.nulls[row] && !fields.texts[row].empty()) misfits.add(row);
  }
  return column;
}

}  // namespace

Column castFields(const FieldTexts& fields, const Type& type, const Zone& zone, Arena& arena, Misfits& misfits) {
  const Kind kind = type.kind();
  switch (kind) {
    case Kind::Int: return castNumbers(fields, kind, bytesToInt, arena, misfits);
    case Kind::Long: return castNumbers(fields, kind, bytesToLong, arena, misfits);
    case Kind::Float: return castNumbers(fields, kind, bytesToFloat, arena, misfits);
    case Kind::Double: return castNumbers(fields, kind, bytesToDouble, arena, misfits);
    case Kind::CharArray:
      if (!fields.isUtf8) {
        for (size_t row = 0; row < fields.rows; ++row) fields.texts[row] = bytesToText(fields.texts[row], arena);
      }
      [[fallthrough]];
    case Kind::Bytes: return {kind, fields.texts, fields.nulls};
    case Kind::Tuple:
    case Kind::Bag:
    case Kind::Map: return castContainers(fields, type, zone, arena, misfits);
    default: return castEach(fields, type, zone, arena, misfits);
  }
}

bool narrowToMapKey(const FieldTexts& fields, std::string_view key, const Type& valueType) {
  bool doubtful = false;
  for (size_t row = 0; row < fields.rows; ++row) {
    if (fields.nulls[row]) continue;
    const std::string_view map = fields.texts[row];
    doubtful |= !map.starts_with('[') || !map.ends_with(']');
    fields.texts[row] = lookUpInMapText(map, key, valueType).value_or(std::string_view());
    fields.nulls[row] = fields.texts[row].empty();
  }
  return doubtful;
}

}  // namespace drover
