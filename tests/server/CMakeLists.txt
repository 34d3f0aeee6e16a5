# Each test_*.c is a program.
file(GLOB programs CONFIGURE_DEPENDS test_*.c)
foreach(program ${programs})
  get_filename_component(name ${program} NAME_WE)
  add_executable(server_${name} ${program})
  target_link_libraries(server_${name} PRIVATE convexd_server test_support)
  add_test(NAME server_${name} COMMAND server_${name})
endforeach()
