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
cairn_read_all(SCENE page/scene.html)
set(shared page/common.js page/viewer.js page/scene.js)
cairn_read_all(SCRIPT ${shared} page/chart.js page/objects.js page/report.js)
cairn_read_all(VIEW_SCRIPT ${shared} page/view.js)

set(page ${CMAKE_CURRENT_BINARY_DIR}/report.html)
set(view ${CMAKE_CURRENT_BINARY_DIR}/view.html)
configure_file(page/report.html ${page} @ONLY)
configure_file(page/view.html ${view} @ONLY)
set_source_files_properties(page_template.cpp PROPERTIES
  COMPILE_DEFINITIONS "CAIRN_PAGE_FILE=\"${page}\";CAIRN_VIEW_FILE=\"${view}\"" OBJECT_DEPENDS "${page};${view}")
