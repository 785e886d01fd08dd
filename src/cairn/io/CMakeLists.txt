find_package(liblzf REQUIRED)
find_package(yaml-cpp REQUIRED)
cairn_module(io PUBLIC cairn_core PRIVATE liblzf::liblzf yaml-cpp)
