drover_program_test(tables)
