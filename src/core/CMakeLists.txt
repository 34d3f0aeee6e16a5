find_package(OpenMP REQUIRED COMPONENTS C)
pkg_check_modules(BLAS REQUIRED IMPORTED_TARGET openblas lapacke)
find_path(AMD_INCLUDE_DIR amd.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(AMD_LIBRARY amd REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(convexd_core STATIC ${sources})
target_include_directories(convexd_core PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_include_directories(convexd_core SYSTEM PRIVATE ${AMD_INCLUDE_DIR})
# Neither flag changes a result: the core reads no errno and no floating-point exception flag.
target_compile_options(convexd_core PRIVATE -fno-math-errno -fno-trapping-math)
target_link_libraries(convexd_core
  PUBLIC PkgConfig::BLAS Threads::Threads m
  PRIVATE OpenMP::OpenMP_C ${AMD_LIBRARY} ${METIS_LIBRARY})
