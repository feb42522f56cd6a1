drover_library(system diagnostics)
