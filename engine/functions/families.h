// The parts of the table of functions, one for each file that holds some.
#pragma once

#include "engine/functions/table.h"

namespace drover {

void addAggregates(Table& table);
void addStrings(Table& table);
void addPatterns(Table& table);
void addMath(Table& table);
void addDateTimes(Table& table);
void addCollections(Table& table);

}  // namespace drover
