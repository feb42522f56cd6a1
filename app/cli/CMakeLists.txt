drover_library(cli pig scheduler import CLI11::CLI11 lib::edit)
target_compile_definitions(cli PRIVATE DROVER_VERSION="${PROJECT_VERSION}")
