drover_library(pig embedded tables)
