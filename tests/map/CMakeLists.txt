find_package(hwy REQUIRED)
find_package(rapidcheck REQUIRED)
cairn_tests(map cairn_map cairn_sim hwy::hwy rapidcheck)
