drover_library(plan functions storage)
