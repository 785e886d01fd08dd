cairn_tests(blur cairn_blur cairn_sim OpenCV::imgproc)
