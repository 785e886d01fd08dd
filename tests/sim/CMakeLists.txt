find_package(TBB REQUIRED)
cairn_tests(sim cairn_sim TBB::tbb)
