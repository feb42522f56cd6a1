drover_library(diagnostics)
