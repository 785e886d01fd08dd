find_package(embree REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)
cairn_module(sim PUBLIC cairn_core PRIVATE cairn_io embree hwy::hwy TBB::tbb)
# The loops over pixels need Eigen inlined.
set_source_files_properties(pixel_rays.cpp readout.cpp tracer.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
