// .pig_schema and .pig_header, which tell the fields of the data beside them.
#pragma once

#include <optional>
#include <string>

#include "engine/runtime/context.h"
#include "engine/values/type.h"

namespace drover {

// The first one in the folders that a list of locations names, or beside its files.
std::optional<Type> findSchemaFile(const std::string& locations, Context& context);

void writeSchemaFiles(const Path& folder, const Type& row, char delimiter);

}  // namespace drover
