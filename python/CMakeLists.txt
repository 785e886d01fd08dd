find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 3 CONFIG REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(_core MODULE NO_EXTRAS ${sources})
# Nothing here is hot.
target_compile_options(_core PRIVATE -O1)
# It holds the commands too, so that the wheel has the engine and the models only once.
target_link_libraries(_core PRIVATE cairn_api cairn_commands)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)

install(TARGETS _core cairn_net_module DESTINATION cairn COMPONENT python)
cairn_install_notices(cairn/licences python)
file(GLOB_RECURSE notice ${pybind11_DIR}/../../../../pybind11-*.dist-info/LICENSE)
install(FILES ${notice} RENAME pybind11.txt DESTINATION cairn/licences COMPONENT python)
