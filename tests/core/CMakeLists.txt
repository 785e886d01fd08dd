cairn_tests(core cairn_core)
