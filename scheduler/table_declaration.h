// The view that `import` and CREATE TABLE declare for a table.
#pragma once

#include "engine/tables/catalog.h"
#include "views/project.h"

namespace drover {

// Its file is not written yet, and it is not among the project's views. Throws for what no view can declare.
View declareTable(const TableDefinition& definition, const Project& project);

}  // namespace drover
