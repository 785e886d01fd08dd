cairn_module(dense PUBLIC cairn_map PRIVATE OpenCV::imgproc OpenCV::calib3d)
# The hot loops need Eigen inlined.
target_compile_options(cairn_dense PRIVATE $<$<CONFIG:Release>:-O3>)
