find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(cairn_commands STATIC ${sources})
target_compile_definitions(cairn_commands PRIVATE CAIRN_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and CLI11 takes twice as long to compile at -O2.
target_compile_options(cairn_commands PRIVATE -O1)
target_link_libraries(cairn_commands PRIVATE cairn_run cairn_eval cairn_export cairn_sim cairn_features CLI11::CLI11
                                    cairn_inspect cairn_live cairn_view nlohmann_json::nlohmann_json)
target_include_directories(cairn_commands INTERFACE .)

add_executable(cairn program/main.cpp)
target_link_libraries(cairn PRIVATE cairn_commands)
