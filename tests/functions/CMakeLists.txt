drover_test(functions functions)
set_tests_properties(functions PROPERTIES WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
