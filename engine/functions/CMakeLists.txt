drover_library(functions runtime lib::pcre2 lib::icu OpenSSL::Crypto)
