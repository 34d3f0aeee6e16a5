# What `cmake --install` installs, and the Debian package that `cpack` makes of it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(CMAKE_SKIP_INSTALL_ALL_DEPENDENCY ON) # the tests are not among them
add_custom_target(installables)
add_dependencies(installables convexd convexd_library)

install(TARGETS convexd)
install(FILES deploy/convexd.service DESTINATION lib/systemd/system)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY api/c api/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/api)
install(FILES api/openapi.json DESTINATION ${CMAKE_INSTALL_DOCDIR}/api)
foreach(folder api/python api/typescript deploy tests/fuzz)
  install(FILES ${folder}/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
endforeach()

set(cmake_files ${CMAKE_INSTALL_LIBDIR}/cmake/convexd)
install(TARGETS convexd_library EXPORT convexd INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES src/core/library/convexd.h TYPE INCLUDE)
install(EXPORT convexd NAMESPACE convexd:: FILE convexd-config.cmake DESTINATION ${cmake_files})
write_basic_package_version_file(convexd-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/convexd-config-version.cmake DESTINATION ${cmake_files})

# Paths are relative to the file, because the prefix may be chosen as late as the installation.
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/convexd.pc.in convexd.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/convexd.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The convexd maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "solver of convex problems over HTTP, and its C library")
set(CPACK_PACKAGE_DESCRIPTION
  "Solves quadratic and cone programs, trains support vector machines and learns metrics.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0-pthread) # the serial build is refused
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/deploy/debian/*)
include(CPack)
