# Installs the headers, the source file of the compiled mode, the CMake package and the pkg-config file.
# None names the prefix, so the result can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(DIRECTORY include/nextfire DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}")

set(package_folder "${CMAKE_INSTALL_DATADIR}/nextfire")
install(TARGETS nextfire EXPORT nextfire-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT nextfire-targets NAMESPACE nextfire:: DESTINATION "${package_folder}")
# A project that asks for an earlier minor release gets this one, since programs that follow the docs keep working.
write_basic_package_version_file(nextfire-config-version.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(
  FILES cmake/nextfire-config.cmake cmake/nextfire-extensions.cmake src/nextfire-compiled.cmake src/nextfire.cpp
        "${PROJECT_BINARY_DIR}/nextfire-config-version.cmake"
  DESTINATION "${package_folder}")

file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/nextfire.pc.in nextfire.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/nextfire.pc" DESTINATION "${CMAKE_INSTALL_DATADIR}/pkgconfig")

# The command is installed too, if it has been built.
if(TARGET nextfire_cli)
  install(TARGETS nextfire_cli OPTIONAL)
endif()
