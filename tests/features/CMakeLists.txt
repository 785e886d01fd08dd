find_package(hwy REQUIRED)
find_package(TBB REQUIRED)
cairn_tests(features cairn_features hwy::hwy OpenCV::features2d OpenCV::imgproc TBB::tbb)

add_test(NAME VocabularyCommand COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/command_test.py)
set_tests_properties(VocabularyCommand PROPERTIES ENVIRONMENT CAIRN=$<TARGET_FILE:cairn>)
