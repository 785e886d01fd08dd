find_package(TinyGLTF REQUIRED)
find_package(yaml-cpp REQUIRED)
cairn_module(export PUBLIC cairn_io cairn_map PRIVATE TinyGLTF::TinyGLTF yaml-cpp)
