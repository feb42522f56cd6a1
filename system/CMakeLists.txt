drover_library(system diagnostics nlohmann_json::nlohmann_json)
