# SPDX-License-Identifier: GPL-3.0-or-later
cmake_minimum_required(VERSION 4.4)
project(gr-cuband VERSION 0.2.0 LANGUAGES CXX C
        DESCRIPTION "GPU blocks for GNU Radio that channelize, filter and search wideband streams")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)

include(GNUInstallDirs)
include(CTest)
include(CubandCompiler)
include(CubandGnuradio)
include(CubandPybind)
include(CubandCuda)
include(CubandFftdx)

add_subdirectory(lib)
add_subdirectory(python/cuband)
add_subdirectory(apps)
add_subdirectory(examples)
add_subdirectory(docs)
if(BUILD_TESTING)
    add_subdirectory(bench)
endif()

include(CubandInstall)
include(CubandDebian)
