drover_library(daemon scheduler http spdlog::spdlog)
