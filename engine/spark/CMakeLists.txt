drover_library(spark embedded hosts sql)
drover_embed_python(spark kSparkPython python)
