find_package(TBB REQUIRED)
cairn_module(features PUBLIC cairn_core PRIVATE cairn_nn OpenCV::imgproc OpenCV::features2d TBB::tbb)
