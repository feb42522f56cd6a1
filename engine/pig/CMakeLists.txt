drover_library(pig embedded hosts tables)
