cairn_module(net PUBLIC cairn_core PRIVATE ${CMAKE_DL_LIBS})

# Cyclone DDS and cpp-httplib load OpenSSL and more, which would cost every command 7 ms and 5 MB.
find_package(PkgConfig REQUIRED)
# The thread pool in the header of cpp-httplib 0.18 calls libcrypto, which its own pkg-config file leaves out.
pkg_check_modules(network REQUIRED IMPORTED_TARGET CycloneDDS>=0.10 cpp-httplib libcrypto)
file(GLOB sources CONFIGURE_DEPENDS module/*.cpp)
add_library(cairn_net_module MODULE ${sources})
set_target_properties(cairn_net_module PROPERTIES
  PREFIX "" OUTPUT_NAME cairn-net LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_link_libraries(cairn_net_module PRIVATE cairn_core PkgConfig::network)
target_link_options(cairn_net_module PRIVATE LINKER:--as-needed LINKER:--no-undefined)
add_dependencies(cairn_net cairn_net_module)

include(GNUInstallDirs)
install(TARGETS cairn_net_module DESTINATION ${CMAKE_INSTALL_LIBDIR}/cairn COMPONENT cairn)
file(RELATIVE_PATH installed ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/cairn)
target_compile_definitions(cairn_net PRIVATE CAIRN_INSTALLED_MODULES="${installed}")
