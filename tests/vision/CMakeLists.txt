cairn_tests(vision cairn_vision cairn_sim)
