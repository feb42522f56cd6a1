drover_library(hosts functions storage)
