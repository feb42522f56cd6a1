drover_library(embedded plan database lib::xxhash lib::highway_sort)
