find_package(hwy REQUIRED)
find_package(TBB REQUIRED)
cairn_module(features PUBLIC cairn_core PRIVATE cairn_nn hwy::hwy OpenCV::imgproc OpenCV::features2d TBB::tbb)
