drover_library(tables storage schema)
