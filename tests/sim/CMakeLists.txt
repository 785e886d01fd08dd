find_package(TBB REQUIRED)
cairn_tests(sim cairn_sim cairn_features cairn_io TBB::tbb)
