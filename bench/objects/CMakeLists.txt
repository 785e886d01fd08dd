file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(object_bench EXCLUDE_FROM_ALL ${sources})
target_compile_options(object_bench PRIVATE -O1)
target_link_libraries(object_bench PRIVATE cairn_slam cairn_eval cairn_io OpenCV::imgproc)
if(CAIRN_TESTS)
  add_dependencies(tests object_bench)  # So that it keeps building.
endif()
