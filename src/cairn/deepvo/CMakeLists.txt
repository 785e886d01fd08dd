cairn_module(deepvo PUBLIC cairn_nn PRIVATE OpenCV::imgproc)
