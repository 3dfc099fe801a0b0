# SPDX-License-Identifier: GPL-3.0-or-later
# Installs what is not compiled and the CMake package, and adds the target `uninstall`.

install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY grc/ DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/grc/blocks)
install(FILES MANIFEST.yml RENAME MANIFEST-${PROJECT_VERSION}.yml
        DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/manifests/cuband)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(gnuradio-cubandConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gnuradio-cuband)
install(EXPORT cuband NAMESPACE gnuradio:: FILE gnuradio-cubandTargets.cmake
        DESTINATION ${package_dir})
install(FILES cmake/gnuradio-cubandConfig.cmake cmake/CubandCudaHost.cmake
              ${PROJECT_BINARY_DIR}/gnuradio-cubandConfigVersion.cmake
        DESTINATION ${package_dir})

add_custom_target(uninstall COMMAND ${CMAKE_COMMAND} -P ${PROJECT_SOURCE_DIR}/cmake/uninstall.cmake
                  WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
