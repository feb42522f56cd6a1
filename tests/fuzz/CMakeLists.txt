# Only compiled here, so that it keeps up with the parser. run.sh links it with libFuzzer.
add_library(fuzz_parser OBJECT parser.cpp)
target_link_libraries(fuzz_parser PRIVATE pig)
target_precompile_headers(fuzz_parser REUSE_FROM precompiled)
