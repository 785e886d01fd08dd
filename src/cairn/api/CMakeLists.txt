find_path(NANOFLANN_INCLUDE_DIR nanoflann.hpp REQUIRED)
cairn_module(api PRIVATE cairn_run cairn_export cairn_report)
target_include_directories(cairn_api SYSTEM PRIVATE ${NANOFLANN_INCLUDE_DIR})
target_compile_definitions(cairn_api PRIVATE CAIRN_VERSION="${PROJECT_VERSION}")
