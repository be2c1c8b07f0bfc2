# Installs the library and its header, with files for find_package and pkg-config. They can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/Pipit")
configure_package_config_file(cmake/PipitConfig.cmake.in PipitConfig.cmake
    INSTALL_DESTINATION "${package_folder}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(PipitConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM system_libraries PREPEND -l OUTPUT_VARIABLE link_flags)
list(JOIN link_flags " " link_flags)
configure_file(cmake/pipit.pc.in pipit.pc @ONLY)

install(FILES "${library}" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(DIRECTORY include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES "${PROJECT_BINARY_DIR}/PipitConfig.cmake" "${PROJECT_BINARY_DIR}/PipitConfigVersion.cmake"
    DESTINATION "${package_folder}")
install(FILES "${PROJECT_BINARY_DIR}/pipit.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
