find_package(TBB REQUIRED)
find_package(hwy REQUIRED)
find_package(tsl-robin-map REQUIRED)
cairn_module(map PUBLIC cairn_core TBB::tbb tsl::robin_map PRIVATE hwy::hwy)
target_include_directories(cairn_map PRIVATE ${PROJECT_SOURCE_DIR}/models)
# The hot loops need Eigen inlined.
target_compile_options(cairn_map PRIVATE $<$<CONFIG:Release>:-O3>)
