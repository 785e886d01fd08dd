find_package(embree REQUIRED)
find_package(TBB REQUIRED)
cairn_module(sim PUBLIC cairn_core PRIVATE cairn_io embree TBB::tbb)
