find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME Commands COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/commands_test.py)
set_tests_properties(Commands PROPERTIES ENVIRONMENT CAIRN=$<TARGET_FILE:cairn>)
