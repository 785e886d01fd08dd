cmake_minimum_required(VERSION 3.22)
project(cairn VERSION 0.3.1 DESCRIPTION "Learned SLAM in real time on a CPU" LANGUAGES C CXX)

option(CAIRN_TESTS "Build the tests" ON)

# Most of a source's compile time goes on Eigen, which a folder compiled as one unit pays for once.
option(CMAKE_UNITY_BUILD "Compile each folder as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# The same objects go into the program and the shared library. Hidden symbols keep their calls direct.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_compile_options(-Wall -Wextra -Wshadow -fno-math-errno)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_compile_options(-mpopcnt)  # For Hamming distances; processors have had it since 2008.
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  # SVE's vectors have no size, so neither operators nor a place in a struct. Its processors run NEON too.
  add_compile_definitions("HWY_DISABLED_TARGETS=(HWY_SVE+HWY_SVE2+HWY_SVE_256+HWY_SVE2_128)")
endif()

include(cmake/modules.cmake)
include(cmake/opencv.cmake)

foreach(module core eval io bag sim map export graph motion nn features dense vision blur deepvo objects lidar loops slam inspect report run net view live)
  add_subdirectory(src/cairn/${module})
endforeach()
add_subdirectory(src/cairn/api)
add_subdirectory(apps)
include(cmake/packages.cmake)
add_subdirectory(fuzz)

# The Python module is for pip, or for the environment in which `make wheel` has installed pybind11.
file(GLOB pybind11_in_venv CONFIGURE_DEPENDS ${PROJECT_BINARY_DIR}/venv/lib/*/site-packages/pybind11)
if(SKBUILD)
  add_subdirectory(python)
elseif(pybind11_in_venv)
  set(Python_EXECUTABLE ${PROJECT_BINARY_DIR}/venv/bin/python)
  list(APPEND CMAKE_PREFIX_PATH ${pybind11_in_venv})
  add_subdirectory(python EXCLUDE_FROM_ALL)
endif()

if(CAIRN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
add_subdirectory(bench/features)
add_subdirectory(bench/objects)
add_subdirectory(bench/semantics)

# The tests build the example against an installed copy. This target is for clang-tidy.
add_executable(map_scans EXCLUDE_FROM_ALL examples/cpp/map_scans.cpp)
target_link_libraries(map_scans PRIVATE cairn::cairn)
