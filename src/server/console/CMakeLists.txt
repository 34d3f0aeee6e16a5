# The console's files, and Debian's Chart.js, as a table for endpoints/console.h.
# Elsewhere, the variable CHART_JS_DIR names the folder of npm's chart.js 3.
find_file(CHART_JS chart.min.js PATHS ENV CHART_JS_DIR /usr/share/javascript/chart.js
  PATH_SUFFIXES dist REQUIRED
  DOC "Chart.js 3, from the package libjs-chart.js")
find_file(CHART_JS_LICENCE NAMES LICENSE.md copyright
  PATHS ENV CHART_JS_DIR /usr/share/doc/libjs-chart.js NO_DEFAULT_PATH REQUIRED
  DOC "The licence of Chart.js, which is served beside it")

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.html *.js *.css *.svg)
set(script ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)
add_custom_command(OUTPUT console_files.c
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR} "-DFILES=${files}"
    -DCHART=${CHART_JS} -DCHART_LICENCE=${CHART_JS_LICENCE}
    -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/console_files.c -P ${script}
  DEPENDS ${files} ${script} ${CHART_JS} ${CHART_JS_LICENCE}
  VERBATIM)
add_library(convexd_console STATIC console_files.c)
target_include_directories(convexd_console PRIVATE ${PROJECT_SOURCE_DIR}/src)
