drover_test(system system)
