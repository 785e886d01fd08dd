cairn_tests(dense cairn_dense)
