cairn_tests(graph cairn_graph)
