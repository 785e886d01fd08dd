cairn_tests(objects cairn_objects)
target_compile_definitions(objects_tests PRIVATE CAIRN_TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
