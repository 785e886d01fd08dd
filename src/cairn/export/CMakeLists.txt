cairn_module(export PUBLIC cairn_io cairn_map)
