drover_library(http system lib::boost OpenSSL::SSL)
