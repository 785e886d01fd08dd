file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(feature_bench EXCLUDE_FROM_ALL ${sources})
target_compile_options(feature_bench PRIVATE -O1)
target_link_libraries(feature_bench PRIVATE cairn_features cairn_io OpenCV::calib3d OpenCV::features2d OpenCV::imgproc)
if(CAIRN_TESTS)
  add_dependencies(tests feature_bench)  # So that it keeps building.
endif()
