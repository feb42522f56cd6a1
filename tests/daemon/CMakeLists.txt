drover_test(daemon_parts server)
drover_program_test(daemon)
