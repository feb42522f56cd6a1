// From the text of a column's fields to its values, by Pig's rules: what does not convert is null.
#pragma once

#include <cstddef>
#include <string_view>

#include "engine/runtime/context.h"
#include "engine/values/column.h"
#include "engine/values/type.h"

namespace drover {

// Each field is followed by 64 readable bytes. The arrays may become the result's.
struct FieldTexts {
  std::string_view* texts = nullptr;
  bool* nulls = nullptr;
  size_t rows = 0;
  bool isUtf8 = false;  // known to be valid
};

// Fields that had text, and became null.
struct Misfits {
  size_t count = 0;
  size_t firstRow = 0;

  void add(size_t row) {
    if (count++ == 0) firstRow = row;
  }
};

Column castFields(const FieldTexts& fields, const Type& type, const Zone& zone, Arena& arena, Misfits& misfits);

// The fields are maps: leaves only the text of the value that each has for `key`. True if some are not in
// square brackets.
bool narrowToMapKey(const FieldTexts& fields, std::string_view key, const Type& valueType);

}  // namespace drover
