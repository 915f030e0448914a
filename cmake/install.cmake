include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(hlc_data_dir "${CMAKE_INSTALL_DATADIR}/hlc")

install(TARGETS hlc EXPORT hlc-targets FILE_SET HEADERS)
if(HLC_BUILD_MODULE)
  # The module has a compiled library, so this package is specific to one platform.
  install(TARGETS hlc_module EXPORT hlc-targets FILE_SET CXX_MODULES DESTINATION "${hlc_data_dir}/module")
  set(hlc_cmake_dir "${CMAKE_INSTALL_LIBDIR}/cmake/hlc")
  set(hlc_architecture "")
else()
  set(hlc_cmake_dir "${CMAKE_INSTALL_DATADIR}/cmake/hlc")
  set(hlc_architecture ARCH_INDEPENDENT)
endif()
install(EXPORT hlc-targets NAMESPACE hlc:: DESTINATION "${hlc_cmake_dir}")
install(DIRECTORY test-vectors DESTINATION "${hlc_data_dir}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}")

configure_package_config_file(cmake/hlc-config.cmake.in hlc-config.cmake
  INSTALL_DESTINATION "${hlc_cmake_dir}" PATH_VARS hlc_data_dir)
write_basic_package_version_file(hlc-config-version.cmake COMPATIBILITY SameMinorVersion ${hlc_architecture})
install(FILES "${PROJECT_BINARY_DIR}/hlc-config.cmake" "${PROJECT_BINARY_DIR}/hlc-config-version.cmake"
  DESTINATION "${hlc_cmake_dir}")

# hlc.pc derives the prefix from its own path, so the prefix is relocatable. An absolute directory stays absolute.
set(hlc_pc_dir "${CMAKE_INSTALL_DATADIR}/pkgconfig")
if(IS_ABSOLUTE "${hlc_pc_dir}")
  set(hlc_pc_prefix "${CMAKE_INSTALL_PREFIX}")
else()
  set(hlc_pc_up /)
  cmake_path(RELATIVE_PATH hlc_pc_up BASE_DIRECTORY "/${hlc_pc_dir}")
  set(hlc_pc_prefix "\${pcfiledir}/${hlc_pc_up}")
endif()
cmake_path(APPEND hlc_pc_include "\${prefix}" "${CMAKE_INSTALL_INCLUDEDIR}")
cmake_path(APPEND hlc_pc_data "\${prefix}" "${hlc_data_dir}")
configure_file(cmake/hlc.pc.in hlc.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/hlc.pc" DESTINATION "${hlc_pc_dir}")

# A build has one CPack configuration, which belongs to its top-level project.
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME "hlc-${PROJECT_VERSION}")
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "${PROJECT_BINARY_DIR}/" "${PROJECT_SOURCE_DIR}/build/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
