drover_library(storage runtime database lib::highway lib::deflate lib::isal lib::bzip2 lib::zstd lib::xxhash lib::simdjson
               lib::orc OpenSSL::Crypto)
