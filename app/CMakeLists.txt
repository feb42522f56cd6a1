add_executable(drover main.cpp)
target_link_libraries(drover PRIVATE cli)
target_precompile_headers(drover REUSE_FROM precompiled)
set_target_properties(drover PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
