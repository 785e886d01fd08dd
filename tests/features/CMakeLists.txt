find_package(TBB REQUIRED)
cairn_tests(features cairn_features OpenCV::imgproc TBB::tbb)
