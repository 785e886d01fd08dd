cairn_module(graph PUBLIC cairn_core)
