cairn_module(loops PUBLIC cairn_map cairn_graph)
