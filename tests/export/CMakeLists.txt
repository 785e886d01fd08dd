cairn_tests(export cairn_export)
