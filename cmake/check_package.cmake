# SPDX-License-Identifier: GPL-3.0-or-later
# CPack runs this before it packs anything.
cmake_minimum_required(VERSION 4.4)

if(NOT CPACK_GENERATOR STREQUAL "DEB")
    return()
endif()
if(CPACK_CUBAND_HAS_CUFFTDX)
    message(FATAL_ERROR "cuFFTDx's licence does not allow it in a GPL package. Configure with "
                        "-DENABLE_CUFFTDX=OFF, as `cmake --preset debian` does.")
endif()
if(NOT CPACK_CUBAND_PREFIX STREQUAL "/usr")
    message(FATAL_ERROR "The prefix is ${CPACK_CUBAND_PREFIX}, and a Debian package needs /usr. "
                        "Configure with `cmake --preset debian`.")
endif()
