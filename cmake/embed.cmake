# drover_embed(TARGET NAME FILE): compiles a file's bytes into a target, as `const std::string_view drover::NAME`.
function(drover_embed target name file)
  cmake_path(ABSOLUTE_PATH file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <string_view>
namespace drover {
static const unsigned char kBytes[] = {
#embed "@file@" suffix(,)
0};
extern const std::string_view @name@(reinterpret_cast<const char*>(kBytes), sizeof kBytes - 1);
}
]])
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file} SKIP_PRECOMPILE_HEADERS ON)
endfunction()

# drover_embed_python(TARGET NAME FOLDER): embeds the folder's Python files as a zip archive that Python can run.
function(drover_embed_python target name folder)
  cmake_path(ABSOLUTE_PATH folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.py)
  list(TRANSFORM sources PREPEND ${folder}/ OUTPUT_VARIABLE paths)
  set(archive ${CMAKE_CURRENT_BINARY_DIR}/${name}.zip)
  add_custom_command(OUTPUT ${archive} DEPENDS ${paths} WORKING_DIRECTORY ${folder}
    COMMAND ${CMAKE_COMMAND} -E tar cf ${archive} --format=zip --mtime=2020-01-01 ${sources})
  drover_embed(${target} ${name} ${archive})
endfunction()
