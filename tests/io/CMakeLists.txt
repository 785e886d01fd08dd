find_package(rapidcheck REQUIRED)
cairn_tests(io cairn_io rapidcheck)
