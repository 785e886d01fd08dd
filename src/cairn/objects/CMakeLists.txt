cairn_module(objects PUBLIC cairn_nn PRIVATE OpenCV::imgproc)
