drover_library(database runtime columnar lib::duckdb)
