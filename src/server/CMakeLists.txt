pkg_check_modules(SERVER_LIBRARIES REQUIRED IMPORTED_TARGET
  libmicrohttpd libcjson sqlite3 libpq libmd stringencoders zlib)
find_library(UNISTRING_LIBRARY unistring REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(convexd_server STATIC ${sources})
target_compile_definitions(convexd_server PUBLIC CONVEXD_VERSION="${PROJECT_VERSION}")
target_link_libraries(convexd_server
  PUBLIC convexd_core PkgConfig::SERVER_LIBRARIES
  PRIVATE ${UNISTRING_LIBRARY} ${CSV_LIBRARY})

add_subdirectory(console)
target_link_libraries(convexd_server PRIVATE convexd_console)

add_executable(convexd main.c)
target_link_libraries(convexd PRIVATE convexd_server)
set_target_properties(convexd PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
