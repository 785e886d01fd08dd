find_package(Threads REQUIRED)
cairn_tests(nn cairn_nn Threads::Threads ${ONNX_PROTO_LIBRARY} ${PROTOBUF_LIBRARY})
target_compile_definitions(nn_tests PRIVATE CAIRN_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases" ONNX_ML=1 ONNX_NAMESPACE=onnx)

add_test(NAME Network.WithoutVnni COMMAND nn_tests)
set_tests_properties(Network.WithoutVnni PROPERTIES ENVIRONMENT ONEDNN_MAX_CPU_ISA=AVX2)
