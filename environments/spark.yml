# Apache Spark, for `drover pig -x spark` and `engine: spark`. `./dev env spark` installs it.
name: drover-spark
channels:
  - conda-forge
dependencies:
  - python=3.12
  - openjdk=17
  - pyspark=4.1
