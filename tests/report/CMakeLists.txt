find_package(nlohmann_json REQUIRED)
cairn_tests(report cairn_report cairn_io nlohmann_json::nlohmann_json)
target_compile_definitions(report_tests PRIVATE CAIRN_PROBE_FILE="${CMAKE_CURRENT_SOURCE_DIR}/probe.js")
