drover_library(import tables database)
