drover_library(cli server pig CLI11::CLI11 lib::edit)
target_compile_definitions(cli PRIVATE DROVER_VERSION="${PROJECT_VERSION}")
