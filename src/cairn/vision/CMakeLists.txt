find_package(tsl-robin-map REQUIRED)
cairn_module(vision PUBLIC cairn_features tsl::robin_map PRIVATE OpenCV::imgproc OpenCV::calib3d)
