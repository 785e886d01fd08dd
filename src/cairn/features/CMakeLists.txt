cairn_module(features PUBLIC cairn_core PRIVATE OpenCV::imgproc OpenCV::features2d)
