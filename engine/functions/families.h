// The parts of the table of functions, one for each file that holds some.
#pragma once

#include "engine/functions/table.h"

namespace drover {

void addAggregates(FunctionTable& table);
void addStrings(FunctionTable& table);
void addPatterns(FunctionTable& table);
void addMath(FunctionTable& table);
void addDateTimes(FunctionTable& table);
void addCollections(FunctionTable& table);

// Each of these enters its own packages.
void addLookups(FunctionTable& table);
void addPiggybankText(FunctionTable& table);
void addPiggybankMath(FunctionTable& table);
void addPiggybankDateTimes(FunctionTable& table);
void addPiggybankBags(FunctionTable& table);
void addPiggybankXml(FunctionTable& table);
void addDataFuBags(FunctionTable& table);
void addDataFuKeyedBags(FunctionTable& table);
void addDataFuStatistics(FunctionTable& table);
void addDataFuSampling(FunctionTable& table);
void addDataFuScalars(FunctionTable& table);

inline std::string piggybankPackage(std::string_view rest) {
  return "org.apache.pig.piggybank.evaluation" + std::string(rest);
}

}  // namespace drover
