cairn_tests(eval cairn_eval)
