find_package(TBB REQUIRED)
find_package(hwy REQUIRED)
find_package(tsl-robin-map REQUIRED)
cairn_module(vision PUBLIC cairn_features cairn_motion tsl::robin_map PRIVATE TBB::tbb hwy::hwy OpenCV::imgproc OpenCV::calib3d)
