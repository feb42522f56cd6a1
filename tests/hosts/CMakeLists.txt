drover_program_test(hosts)
cmake_path(GET Java_JAVAC_EXECUTABLE PARENT_PATH java_tools)
set_property(TEST hosts APPEND PROPERTY ENVIRONMENT "JAVA_TOOLS=${java_tools}"
  "PIG_API=${PROJECT_BINARY_DIR}/engine/hosts/host.jar:${PROJECT_BINARY_DIR}/engine/hosts/libraries.jar")
