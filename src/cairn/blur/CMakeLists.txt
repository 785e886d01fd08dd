find_package(TBB REQUIRED)
cairn_module(blur PUBLIC cairn_vision cairn_nn PRIVATE OpenCV::imgproc OpenCV::features2d TBB::tbb)
