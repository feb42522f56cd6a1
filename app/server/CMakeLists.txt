drover_library(server daemon editor web)
drover_embed(server kOpenApi openapi.yaml)
