drover_library(pig embedded hosts spark tables)
