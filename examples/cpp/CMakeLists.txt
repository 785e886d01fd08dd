cmake_minimum_required(VERSION 3.22)
project(cairn_example LANGUAGES CXX)

find_package(cairn 0.3 REQUIRED)
add_executable(map_scans map_scans.cpp)
target_link_libraries(map_scans PRIVATE cairn::cairn)
