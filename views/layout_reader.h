// A view's `fields` and `storedAs`.
#pragma once

#include "schema/table_layout.h"
#include "views/yaml.h"

namespace drover {

TableLayout readLayout(const Yaml& fields, const Yaml& storedAs);

}  // namespace drover
