# The CMake files of oneDNN and ONNX ask for tools that Cairn does not need.
find_path(DNNL_INCLUDE_DIR dnnl.hpp REQUIRED)
find_library(DNNL_LIBRARY dnnl REQUIRED)
find_library(ONNX_PROTO_LIBRARY onnx_proto REQUIRED)
find_library(PROTOBUF_LIBRARY protobuf REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
cairn_module(nn PUBLIC cairn_core
                PRIVATE ${DNNL_LIBRARY} ${ONNX_PROTO_LIBRARY} ${PROTOBUF_LIBRARY} ${OpenMP_CXX_LIBRARIES})
target_include_directories(cairn_nn SYSTEM PRIVATE ${DNNL_INCLUDE_DIR})
target_compile_definitions(cairn_nn PRIVATE ONNX_ML=1 ONNX_NAMESPACE=onnx)

set(models ${PROJECT_SOURCE_DIR}/models)
file(GLOB shipped CONFIGURE_DEPENDS ${models}/*.onnx ${models}/*.words)
set(lines "")
foreach(path ${shipped})
  get_filename_component(name ${path} NAME)
  string(MAKE_C_IDENTIFIER cairn_shipped_${name} symbol)
  string(APPEND lines "CAIRN_SHIP(${symbol}, \"${name}\")\n")
endforeach()
file(CONFIGURE OUTPUT shipped_files.inc CONTENT "${lines}")
set_source_files_properties(shipped.cpp PROPERTIES COMPILE_DEFINITIONS CAIRN_MODELS="${models}"
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR} OBJECT_DEPENDS "${shipped}")
