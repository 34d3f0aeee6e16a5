# Each fuzz_*.c is a libFuzzer target; the files in support/ are linked into all of them.
file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
file(GLOB helpers CONFIGURE_DEPENDS support/*.c)
add_library(fuzz_support OBJECT ${helpers})
target_link_libraries(fuzz_support PUBLIC convexd_server)
add_custom_target(fuzzers)

# Any build compiles the targets, so that they keep up with the code and the linter sees them.
add_library(fuzz_sources OBJECT ${targets})
target_link_libraries(fuzz_sources PRIVATE convexd_server)
if(NOT CONVEXD_FUZZ)
  return()
endif()

foreach(target ${targets})
  get_filename_component(name ${target} NAME_WE)
  add_executable(${name} ${target})
  target_link_libraries(${name} PRIVATE fuzz_support)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
