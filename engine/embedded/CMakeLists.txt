drover_library(embedded plan database)
