# OpenCV::core and so on. OpenCV's own CMake files come only with all of its modules.
find_path(OPENCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
foreach(part core imgproc features2d calib3d)
  find_library(OPENCV_${part}_LIBRARY opencv_${part} REQUIRED)
  add_library(OpenCV::${part} UNKNOWN IMPORTED)
  set_target_properties(OpenCV::${part} PROPERTIES IMPORTED_LOCATION ${OPENCV_${part}_LIBRARY}
                                                   INTERFACE_INCLUDE_DIRECTORIES ${OPENCV_INCLUDE_DIR})
  if(NOT part STREQUAL core)
    target_link_libraries(OpenCV::${part} INTERFACE OpenCV::core)
  endif()
endforeach()
