drover_library(columnar values schema)
