drover_test(values values)
