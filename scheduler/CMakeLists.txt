drover_library(scheduler transformations lib::sqlite lib::xxhash OpenSSL::Crypto spdlog::spdlog)
