find_package(nlohmann_json REQUIRED)
cairn_module(inspect PUBLIC cairn_io PRIVATE cairn_bag cairn_lidar nlohmann_json::nlohmann_json)
