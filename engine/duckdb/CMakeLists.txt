drover_library(database runtime lib::duckdb)
