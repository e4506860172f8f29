include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Orthobatch)
install(TARGETS orthobatch EXPORT OrthobatchTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY src/orthobatch DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} FILES_MATCHING PATTERN "*.hpp")
install(EXPORT OrthobatchTargets NAMESPACE Orthobatch:: DESTINATION ${package_folder})

configure_package_config_file(cmake/OrthobatchConfig.cmake.in OrthobatchConfig.cmake
                              INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(OrthobatchConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/OrthobatchConfig.cmake ${PROJECT_BINARY_DIR}/OrthobatchConfigVersion.cmake
              cmake/MendKokkos.cmake
        DESTINATION ${package_folder})
