drover_program_test(install)
set_property(TEST install APPEND PROPERTY ENVIRONMENT "CMAKE=${CMAKE_COMMAND}")
