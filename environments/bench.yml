# The programs that `./dev bench` times drover against.
name: drover-bench
channels:
  - conda-forge
dependencies:
  - python=3.12
  - duckdb-cli=1.5.1
  - polars
  - pyarrow
