cairn_tests(lidar cairn_lidar cairn_sim)
