drover_program_test(engine)
