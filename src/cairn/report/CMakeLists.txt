find_package(nlohmann_json REQUIRED)
find_path(CAIRN_THREE_DIR three.min.js PATHS /usr/share/javascript/three REQUIRED DOC "three.js, from libjs-three")
cairn_module(report PUBLIC cairn_core cairn_map PRIVATE cairn_io nlohmann_json::nlohmann_json)

# Joins the files that follow into one variable.
function(cairn_read_all variable)
  set(joined "")
  foreach(path ${ARGN})
    file(READ ${path} text)
    string(APPEND joined "${text}\n")
  endforeach()
  set(${variable} "${joined}" PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()

set(three examples/js/controls/OrbitControls.js examples/js/lines/LineSegmentsGeometry.js
          examples/js/lines/LineMaterial.js examples/js/lines/LineSegments2.js)
list(TRANSFORM three PREPEND ${CAIRN_THREE_DIR}/)
cairn_read_all(THREE page/three_licence.js ${CAIRN_THREE_DIR}/three.min.js ${three})
cairn_read_all(STYLE page/report.css)
cairn_read_all(SCRIPT page/viewer.js page/chart.js page/report.js)

set(page ${CMAKE_CURRENT_BINARY_DIR}/report.html)
configure_file(page/report.html ${page} @ONLY)
set_source_files_properties(page_template.cpp PROPERTIES
  COMPILE_DEFINITIONS CAIRN_PAGE_FILE="${page}" OBJECT_DEPENDS ${page})
