drover_test(storage storage)

# These compare with pyarrow, which the benchmarks' environment has.
add_test(NAME formats COMMAND bash -c [["$("$0" env bench)/bin/python" -m unittest discover -s "$1"]]
                              ${PROJECT_SOURCE_DIR}/dev ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(formats PROPERTIES
  ENVIRONMENT "DROVER=$<TARGET_FILE:drover>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests;PYTHONDONTWRITEBYTECODE=1")
