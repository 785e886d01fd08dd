add_test(NAME Commands COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/commands_test.py)
add_test(NAME CameraCommands COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/cameras_test.py)
add_test(NAME DeepVoCommands COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/deepvo_test.py)
set_tests_properties(Commands CameraCommands DeepVoCommands PROPERTIES ENVIRONMENT CAIRN=$<TARGET_FILE:cairn>)
