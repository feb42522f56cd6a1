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

// Each of these enters its own packages.
void addLookups(Table& table);
void addPiggybankText(Table& table);
void addPiggybankMath(Table& table);
void addPiggybankDateTimes(Table& table);
void addPiggybankBags(Table& table);
void addPiggybankXml(Table& table);
void addDataFuBags(Table& table);
void addDataFuKeyedBags(Table& table);
void addDataFuStatistics(Table& table);
void addDataFuSampling(Table& table);
void addDataFuScalars(Table& table);

inline std::string piggybankPackage(std::string_view rest) {
  return "org.apache.pig.piggybank.evaluation" + std::string(rest);
}

}  // namespace drover
