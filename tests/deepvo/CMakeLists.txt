cairn_tests(deepvo cairn_slam cairn_sim)
