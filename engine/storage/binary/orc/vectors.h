// Columns of a table's types as the ORC library's vectors, and back. The vectors are its "tight" ones.
#pragma once

#include <memory>
#include <orc/Type.hh>
#include <orc/Vector.hh>

#include "engine/columnar/nested_column.h"

namespace drover {

std::unique_ptr<orc::Type> orcType(const HiveType& type);
HiveType hiveTypeOfOrc(const orc::Type& type);

// Each points into the other's bytes.
void writeOrcVector(const NestedColumn& column, const HiveType& type, orc::ColumnVectorBatch& vector);
NestedColumn readOrcVector(orc::ColumnVectorBatch& vector, size_t rows, const HiveType& type, Arena& arena);

}  // namespace drover
