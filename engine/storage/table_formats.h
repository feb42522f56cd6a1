// Reads and writes a table's files, in each format of `storedAs`. table_types.h says how the values are held.
#pragma once

#include <memory>
#include <vector>

#include "engine/storage/storage.h"
#include "engine/storage/table_types.h"
#include "schema/table_layout.h"

namespace drover {

// A layout without a format is text. A column's `field` counts in `layout.fields`; its `type` is pigType() of that
// field, with timestamps in either form, or any type that this casts to. Map keys may be asked for. A text layout
// without fields is read as PigStorage reads it, kWholeRow included. Text and hive match fields by position; json,
// parquet and orc by name, in any letter case; csv by name if its header has them all, otherwise by position.
// A value that does not fit its field is an error with file and line, as is a row of another width in text or csv.
std::unique_ptr<Source> scanTable(const std::vector<Path>& files, const TableLayout& layout,
                                  const std::vector<ScanColumn>& columns, Context& context);

// Writes part files and _SUCCESS. The rows' fields match `layout.fields` by position, and are converted to their
// types; a value that does not fit is an error. Without fields, the layout has tableFields() of the rows.
std::unique_ptr<Sink> writeTable(const StoreRequest& request, const TableLayout& layout, Context& context);

// Converts rows of type `row` to pigRowType(fields) as writeTable does, and passes them on.
std::unique_ptr<Sink> convertRows(std::unique_ptr<Sink> sink, const Type& row, const std::vector<TableField>& fields);

// Throws a Fault::Definition error without a span if no value of this type can go into the field.
void checkConvertible(const Type& type, const TableField& field);

// The fields that a Parquet or ORC file declares.
std::vector<TableField> fieldsOfFile(const Path& file, TableFormat::Kind format, Context& context);

}  // namespace drover
