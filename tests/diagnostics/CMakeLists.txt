drover_test(diagnostics diagnostics)
