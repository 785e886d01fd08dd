cairn_module(eval PUBLIC cairn_core)
