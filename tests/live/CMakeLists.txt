cairn_tests(live cairn_live)
