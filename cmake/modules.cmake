# cairn_module(NAME [libraries]) builds the sources of src/cairn/NAME as the library cairn_NAME.
function(cairn_module name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(cairn_${name} STATIC ${sources})
  target_include_directories(cairn_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(cairn_${name} ${ARGN})
endfunction()

# cairn_tests(NAME libraries) builds the sources of tests/NAME as the program NAME_tests.
function(cairn_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests EXCLUDE_FROM_ALL ${sources})
  add_dependencies(tests ${name}_tests)
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${name}_tests PRIVATE -O1)
  target_link_libraries(${name}_tests PRIVATE GTest::gmock_main ${ARGN})
  gtest_discover_tests(${name}_tests DISCOVERY_TIMEOUT 60 PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
endfunction()
