drover_library(lineage scheduler)
