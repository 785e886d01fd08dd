cairn_module(lidar PUBLIC cairn_map)
