find_package(rapidcheck REQUIRED)
find_package(ZLIB REQUIRED)
cairn_tests(io cairn_io rapidcheck ZLIB::ZLIB PkgConfig::codecs)
set_source_files_properties(map_file_test.cpp PROPERTIES
  COMPILE_DEFINITIONS CAIRN_TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
