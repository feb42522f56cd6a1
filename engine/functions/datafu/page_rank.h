// DataFu's PageRank of the graph in one bag.
#pragma once

#include "engine/functions/table.h"

namespace drover {

RowFunction bindPageRank(const Call& call);

}  // namespace drover
