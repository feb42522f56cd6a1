drover_library(functions runtime lib::icu lib::pugixml OpenSSL::Crypto)
