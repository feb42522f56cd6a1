// The members of a table's layout, for system/packing.h. Stored records hold them, so their order is fixed.
#pragma once

#include "schema/table_layout.h"
#include "system/packing.h"

namespace drover {

void members(HiveType& t, auto& visit) { visit(t.kind, t.precision, t.scale, t.children, t.names); }
void members(TableField& f, auto& visit) { visit(f.name, f.type, f.isVolatile); }
void members(TableFormat& f, auto& visit) {
  visit(f.kind, f.delimiter, f.header, f.nullAs, f.collectionDelimiter, f.mapKeyDelimiter);
}
void members(TableLayout& l, auto& visit) { visit(l.fields, l.format); }

}  // namespace drover
