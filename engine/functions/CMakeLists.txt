drover_library(functions runtime storage lib::icu lib::pugixml OpenSSL::Crypto)
