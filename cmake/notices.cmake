# Installs the list of licences, and the notice of each Debian package that it says is compiled into Cairn.
function(cairn_install_notices destination component)
  set(list ${PROJECT_SOURCE_DIR}/docs/licences.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
  install(FILES ${list} DESTINATION ${destination} COMPONENT ${component})
  file(READ ${list} page)
  string(REGEX MATCHALL "`[a-z0-9.+-]+-dev`|`libjs-[a-z]+`" packages "${page}")
  list(TRANSFORM packages REPLACE "`" "")
  foreach(package ${packages})
    install(FILES /usr/share/doc/${package}/copyright OPTIONAL
            RENAME ${package}.txt DESTINATION ${destination} COMPONENT ${component})
  endforeach()
endfunction()
