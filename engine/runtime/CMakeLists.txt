drover_library(runtime values system)
