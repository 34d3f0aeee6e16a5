find_package(OpenMP REQUIRED COMPONENTS C)
pkg_check_modules(BLAS REQUIRED IMPORTED_TARGET openblas lapacke)
find_path(AMD_INCLUDE_DIR amd.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(AMD_LIBRARY amd REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/library/[^/]*$")
add_library(convexd_core STATIC ${sources})
set_target_properties(convexd_core PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(convexd_core PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_include_directories(convexd_core SYSTEM PRIVATE ${AMD_INCLUDE_DIR})
# Neither flag changes a result: the core reads no errno and no floating-point exception flag.
target_compile_options(convexd_core PRIVATE -fno-math-errno -fno-trapping-math)
target_link_libraries(convexd_core
  PUBLIC PkgConfig::BLAS Threads::Threads m
  PRIVATE OpenMP::OpenMP_C ${AMD_LIBRARY} ${METIS_LIBRARY})

# libconvexd, which exports what library/convexd.h declares and nothing else.
file(GLOB sources CONFIGURE_DEPENDS library/*.c)
add_library(convexd_library SHARED ${sources})
set_target_properties(convexd_library PROPERTIES
  OUTPUT_NAME convexd EXPORT_NAME convexd
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_definitions(convexd_library PRIVATE CONVEXD_VERSION="${PROJECT_VERSION}")
target_include_directories(convexd_library
  INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/library>)
target_link_options(convexd_library
  PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/library/exports.map)
target_link_libraries(convexd_library PRIVATE convexd_core)
