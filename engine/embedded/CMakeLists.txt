drover_library(embedded plan database lib::xxhash)
