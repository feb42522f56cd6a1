drover_library(import tables)
