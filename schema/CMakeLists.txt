drover_library(schema diagnostics)
