cairn_tests(slam cairn_slam cairn_sim cairn_eval cairn_export)
