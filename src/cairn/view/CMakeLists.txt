find_package(nlohmann_json REQUIRED)
cairn_module(view PUBLIC cairn_run PRIVATE cairn_net cairn_report nlohmann_json::nlohmann_json)
