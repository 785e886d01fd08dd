# The shared library, what `cmake --install` installs, and the Debian package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
include(cmake/notices.cmake)

add_library(cairn_library SHARED $<TARGET_OBJECTS:cairn_api>)
add_library(cairn::cairn ALIAS cairn_library)
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(cairn_library PROPERTIES
  OUTPUT_NAME cairn EXPORT_NAME cairn LINKER_LANGUAGE CXX LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_libraries(cairn_library PRIVATE cairn_api)
target_link_options(cairn_library PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed)
target_compile_features(cairn_library INTERFACE cxx_std_20)
target_include_directories(cairn_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cairn)
set(config ${CMAKE_INSTALL_LIBDIR}/cmake/cairn)
install(TARGETS cairn_library EXPORT cairn INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS cairn)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT cairn NAMESPACE cairn:: FILE cairn-config.cmake DESTINATION ${config})
write_basic_package_version_file(cairn-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/cairn-config-version.cmake DESTINATION ${config})
install(FILES LICENSE RENAME copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})
cairn_install_notices(${CMAKE_INSTALL_DOCDIR} cairn)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "Cairn's maintainers")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_DESCRIPTION "The cairn command, and the C++ library for find_package(cairn).
Its licences, and those of the models and code within it, are in
/usr/share/doc/cairn/licences.md.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS ffmpeg)
set(CPACK_DEBIAN_COMPRESSION_TYPE gzip)
include(CPack)
