find_package(TinyGLTF REQUIRED)
cairn_tests(export cairn_export cairn_sim TinyGLTF::TinyGLTF)
