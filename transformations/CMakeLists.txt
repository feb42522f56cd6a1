drover_library(transformations views pig sql)
