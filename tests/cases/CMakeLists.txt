add_test(NAME cases COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py --drover $<TARGET_FILE:drover>)
