drover_library(editor lineage import)
