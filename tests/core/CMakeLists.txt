# Each test_*.c is a program; the other files are helpers that they share.
file(GLOB programs CONFIGURE_DEPENDS test_*.c)
file(GLOB helpers CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${helpers})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC convexd_core PkgConfig::CMOCKA)

foreach(program ${programs})
  get_filename_component(name ${program} NAME_WE)
  add_executable(${name} ${program})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
target_link_libraries(test_library PRIVATE convexd_library)
