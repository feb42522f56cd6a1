// How the values of a table's types are held in columns.
//
//   tinyint, smallint  int
//   decimal            bigdecimal, with the declared scale
//   date               chararray: 2024-01-31
//   timestamp          datetime in UTC; or, to keep more than milliseconds, chararray: 2024-01-31 07:00:00.123456
//   array              bag: of its elements if they are structs, otherwise of tuples of one field
//   map                map, with each key as its text
//   struct             tuple
#pragma once

#include <vector>

#include "engine/columnar/nested_column.h"
#include "engine/values/type.h"
#include "schema/table_layout.h"

namespace drover {

Type pigType(const HiveType& type, Timestamps timestamps = Timestamps::AsDateTime);
Type pigRowType(const std::vector<TableField>& fields, Timestamps timestamps = Timestamps::AsDateTime);
HiveType structOf(const std::vector<TableField>& fields);

// A bytearray becomes a string, a biginteger decimal(38,0) and a bigdecimal decimal(38,18). A tuple of unknown width,
// and a bag of such, become a string as well.
HiveType hiveType(const Type& type);

// For a row type that is not open. `a::b` is named `b` where that is unambiguous, and a nameless field `_c0` and so on.
std::vector<TableField> tableFields(const Type& row);

}  // namespace drover
