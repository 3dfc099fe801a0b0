# SPDX-License-Identifier: GPL-3.0-or-later
# The Debian package. The preset `debian` configures a build for it.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gr-cuband maintainers" CACHE STRING "Who packages it")
set(CPACK_PACKAGE_DESCRIPTION "A stream goes up to an NVIDIA GPU once, and only the result comes back.
This package has the library, its headers, the Python module, the blocks for
Companion and the cuband program.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/check_package.cmake)
set(CPACK_CUBAND_PREFIX ${CMAKE_INSTALL_PREFIX})
set(CPACK_CUBAND_HAS_CUFFTDX ${CUBAND_CUFFTDX})

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION hamradio)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
math(EXPR next_minor "${PYTHON_VERSION_MINOR} + 1")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuradio, python3-numpy, python3-tqdm, \
python3 (>= 3.${PYTHON_VERSION_MINOR}), python3 (<< 3.${next_minor})")
# dpkg-shlibdeps knows the symbols of the installed runtime alone, and misses those that a newer
# compiler brings with it.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    string(REGEX MATCH "^[0-9]+" gcc_major ${CMAKE_CXX_COMPILER_VERSION})
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS
           ", libstdc++6 (>= ${gcc_major}), libgcc-s1 (>= ${gcc_major})")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuradio-dev, python3-matplotlib")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS python3-distributed)
if(CUBAND_CUDA)
    # NVIDIA's names. They are not dependencies, since many install CUDA without apt.
    set(cuda ${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR})
    string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS
           ", cuda-cudart-${cuda}, libcufft-${cuda}, libcublas-${cuda}")
endif()
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/debian/prerm)
include(CPack)
