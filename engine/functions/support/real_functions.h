// Rows of the table for functions from doubles to a double.
#pragma once

#include "engine/functions/table.h"

namespace drover {

inline void addRealFunction(FunctionTable& table, std::string_view name, std::string_view summary,
                            double (*function)(double)) {
  table.add(name, "(x: double) -> double", summary, [function](Row& row) { return function(row.real(0)); });
}

inline void addRealFunction2(FunctionTable& table, std::string_view name, std::string_view summary,
                             double (*function)(double, double)) {
  table.add(name, "(x: double, y: double) -> double", summary,
            [function](Row& row) { return function(row.real(0), row.real(1)); });
}

}  // namespace drover
