cairn_module(lidar PUBLIC cairn_map cairn_motion)
