drover_library(sql tables database)
