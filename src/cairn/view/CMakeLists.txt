find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
cairn_module(view PUBLIC cairn_run PRIVATE cairn_report PkgConfig::httplib nlohmann_json::nlohmann_json)
