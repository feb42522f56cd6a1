drover_program_test(pig)
