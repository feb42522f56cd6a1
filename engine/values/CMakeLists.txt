drover_library(values diagnostics lib::boost lib::fast_float lib::pcre2)
