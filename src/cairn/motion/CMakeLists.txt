cairn_module(motion PUBLIC cairn_core)
