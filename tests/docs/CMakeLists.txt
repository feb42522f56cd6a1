drover_program_test(docs)
