cairn_tests(run cairn_run cairn_sim)
