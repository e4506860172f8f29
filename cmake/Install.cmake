include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Orthobatch)
install(TARGETS orthobatch EXPORT OrthobatchTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY src/orthobatch DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}
        FILES_MATCHING PATTERN "*.hpp" PATTERN "*.h" PATTERN "*.f90")
install(EXPORT OrthobatchTargets NAMESPACE Orthobatch:: DESTINATION ${package_folder})
if(ORTHOBATCH_HAS_MPI)
  install(TARGETS orthobatch_mpi EXPORT OrthobatchMpiTargets)
  install(EXPORT OrthobatchMpiTargets NAMESPACE Orthobatch:: DESTINATION ${package_folder})
endif()

configure_package_config_file(cmake/OrthobatchConfig.cmake.in OrthobatchConfig.cmake
                              INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(OrthobatchConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/OrthobatchConfig.cmake ${PROJECT_BINARY_DIR}/OrthobatchConfigVersion.cmake
              cmake/DescribeKokkos.cmake cmake/MendKokkos.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  install(FILES README.md CHANGELOG.md TYPE DOC)
  install(DIRECTORY docs TYPE DOC)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.git(/|$)" "^${PROJECT_SOURCE_DIR}/build/" "^${PROJECT_BINARY_DIR}/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
