cairn_tests(core cairn_core OpenCV::calib3d)
