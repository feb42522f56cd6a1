# How a folder becomes a library or a test program.

# Every target compiles with exactly these flags, so that one precompiled header serves them all.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
add_compile_definitions(FMT_SHARED SPDLOG_SHARED_LIB SPDLOG_COMPILED_LIB SPDLOG_FMT_EXTERNAL)
add_link_options(LINKER:--as-needed)
include_directories(${PROJECT_SOURCE_DIR})
link_libraries(fmt::fmt Threads::Threads)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC's flow analysis reports these inside the standard library's own optional, variant and string.
  add_compile_options(-Wno-maybe-uninitialized -Wno-array-bounds -Wno-stringop-overflow -Wno-dangling-reference
                      -Wno-free-nonheap-object -Wno-dangling-pointer)
  # It takes the sources of a unity build for headers.
  add_compile_options($<$<BOOL:${CMAKE_UNITY_BUILD}>:-Wno-subobject-linkage>)
endif()

file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/precompiled.h precompiled REGEX "^#include")
list(TRANSFORM precompiled REPLACE "#include " "")
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(precompiled OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
target_precompile_headers(precompiled PRIVATE ${precompiled})
if(BUILD_TESTING)
  # Tests are quicker to build than to optimise.
  add_library(precompiled_tests OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_compile_options(precompiled_tests PRIVATE -O0)
  target_link_libraries(precompiled_tests PRIVATE GTest::gmock)
  target_precompile_headers(precompiled_tests PRIVATE ${precompiled} <gmock/gmock.h> <gtest/gtest.h>)
endif()

# Adds every folder at or below `top` that has a CMakeLists.txt.
function(drover_add_folders top)
  file(GLOB lists CONFIGURE_DEPENDS ${top}/CMakeLists.txt ${top}/*/CMakeLists.txt ${top}/*/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# With CMAKE_UNITY_BUILD, a folder's sources are compiled as one, so their private names must differ. Those that define
# macros stay alone.
function(drover_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    file(STRINGS ${source} macros REGEX "^#define")
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    if(NOT macros)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# drover_library(NAME [DEPENDENCY..]): the .cpp files of this folder and of those just below it.
function(drover_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp)
  add_library(${name} STATIC ${sources} ${PROJECT_BINARY_DIR}/empty.cpp)
  drover_group_by_folder(${name} ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
  target_precompile_headers(${name} REUSE_FROM precompiled)
endfunction()

# drover_test(NAME [DEPENDENCY..]): the .cpp files of this folder, as the GoogleTest program NAME_test.
function(drover_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  drover_group_by_folder(${name}_test ${sources})
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE GTest::gmock GTest::gmock_main ${ARGN})
  target_precompile_headers(${name}_test REUSE_FROM precompiled_tests)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
endfunction()

# drover_program_test(NAME): the test_*.py files of this folder, which run the program named by $DROVER.
function(drover_program_test name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "DROVER=$<TARGET_FILE:drover>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests;PYTHONDONTWRITEBYTECODE=1")
endfunction()
