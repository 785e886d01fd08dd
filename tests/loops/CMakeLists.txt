cairn_tests(loops cairn_loops cairn_sim)
