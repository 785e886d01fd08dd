add_executable(semantic_bench EXCLUDE_FROM_ALL main.cpp)
target_compile_options(semantic_bench PRIVATE -O1)
target_link_libraries(semantic_bench PRIVATE cairn_slam cairn_io)
if(CAIRN_TESTS)
  add_dependencies(tests semantic_bench)  # So that it keeps building.
endif()
