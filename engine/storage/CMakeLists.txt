drover_library(storage runtime database lib::highway lib::deflate lib::isal lib::bzip2 lib::zstd lib::xxhash lib::simdjson
               OpenSSL::Crypto ${CMAKE_DL_LIBS})

# binary/orc.cpp says why this is a module. It calls back into the program.
add_library(orc_module MODULE binary/orc/files.cpp binary/orc/vectors.cpp)
target_link_libraries(orc_module PRIVATE lib::orc)
target_link_options(orc_module PRIVATE -s)
set_target_properties(orc_module PROPERTIES PREFIX "" SUFFIX .so)
drover_embed(storage kOrcModule ${CMAKE_CURRENT_BINARY_DIR}/orc_module.so)
add_dependencies(storage orc_module)
target_link_options(storage INTERFACE LINKER:--export-dynamic-symbol=_ZN*6drover*)
