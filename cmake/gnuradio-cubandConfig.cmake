# SPDX-License-Identifier: GPL-3.0-or-later
# GNU Radio 3.10.5 finds Python with modules that CMake's newer policies hide. The setting ends
# with this file, and a later find_package(Gnuradio) does not look for Python again.
if(COMMAND cmake_diagnostic)
    block(SCOPE_FOR DIAGNOSTICS)
        cmake_diagnostic(SET CMD_DEPRECATED IGNORE)
        cmake_policy(SET CMP0148 OLD)
    endblock()
elseif(POLICY CMP0148)
    cmake_policy(SET CMP0148 OLD)
endif()
include(CMakeFindDependencyMacro)
find_dependency(Gnuradio 3.10)
include(${CMAKE_CURRENT_LIST_DIR}/gnuradio-cubandTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/CubandCudaHost.cmake)
