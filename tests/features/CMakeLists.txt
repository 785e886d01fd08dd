find_package(hwy REQUIRED)
find_package(TBB REQUIRED)
cairn_tests(features cairn_features hwy::hwy OpenCV::features2d OpenCV::imgproc TBB::tbb)
