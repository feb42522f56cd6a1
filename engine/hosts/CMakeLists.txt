drover_library(hosts functions storage)
drover_embed_python(hosts kPythonHost python)

# Two jars, because Pig's API must come before a user's jars on the class path, and the stand-ins for the libraries that
# Pig ships with must come after them.
find_package(Java 9 REQUIRED COMPONENTS Development)
file(GLOB_RECURSE java_sources CONFIGURE_DEPENDS java/*.java)
set(quick -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1)
set(zip ${CMAKE_COMMAND} -E chdir classes ${CMAKE_COMMAND} -E tar cf)
add_custom_command(OUTPUT host.jar libraries.jar DEPENDS ${java_sources} COMMENT "Building the Java host"
  COMMAND ${CMAKE_COMMAND} -E rm -rf classes
  COMMAND ${Java_JAVAC_EXECUTABLE} ${quick} --release 8 -Xlint:all,-serial,-options -Werror -d classes ${java_sources}
  COMMAND ${zip} ../host.jar --format=zip --mtime=2020-01-01 drover org/apache/pig
  COMMAND ${zip} ../libraries.jar --format=zip --mtime=2020-01-01 org/apache/commons org/apache/hadoop org/apache/log4j
    org/joda)
drover_embed(hosts kJavaHost ${CMAKE_CURRENT_BINARY_DIR}/host.jar)
drover_embed(hosts kJavaLibraries ${CMAKE_CURRENT_BINARY_DIR}/libraries.jar)
