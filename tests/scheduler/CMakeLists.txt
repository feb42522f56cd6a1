add_library(faults MODULE faults.cpp)
target_link_libraries(faults PRIVATE ${CMAKE_DL_LIBS})

drover_program_test(scheduler)
set_property(TEST scheduler APPEND PROPERTY ENVIRONMENT "FAULTS=$<TARGET_FILE:faults>")
