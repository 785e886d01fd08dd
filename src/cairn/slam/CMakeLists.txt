cairn_module(slam PUBLIC cairn_lidar cairn_loops cairn_vision cairn_dense cairn_deepvo)
