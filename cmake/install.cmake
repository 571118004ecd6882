include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/undula)
install(TARGETS undula_program)
install(TARGETS undula EXPORT undula)
install(DIRECTORY include/undula TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

# The shared library hides its dependencies, so the exported target is all the package needs.
install(EXPORT undula NAMESPACE undula:: FILE undula-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(undula-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/undula-config-version.cmake DESTINATION ${package_folder})
