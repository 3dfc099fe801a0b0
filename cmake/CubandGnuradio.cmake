# SPDX-License-Identifier: GPL-3.0-or-later
# Finds GNU Radio and the Python that it was built for.

# The first python3 on PATH is often another one, from pyenv or a virtual environment.
if(NOT PYTHON_EXECUTABLE)
    string(REPLACE ":" ";" folders "$ENV{PATH}:/usr/bin")
    foreach(folder ${folders})
        execute_process(COMMAND ${folder}/python3 -c "import gnuradio.gr"
                        RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
        if(status EQUAL 0)
            set(PYTHON_EXECUTABLE ${folder}/python3 CACHE FILEPATH "GNU Radio's Python")
            break()
        endif()
    endforeach()
endif()
if(NOT PYTHON_EXECUTABLE)
    message(FATAL_ERROR "No python3 on PATH can import gnuradio. Install GNU Radio 3.10, "
                        "or name its Python with -DPYTHON_EXECUTABLE.")
endif()
file(REAL_PATH ${PYTHON_EXECUTABLE} CUBAND_PYTHON)

# Under GNU Radio's own prefix, GNU Radio proposes a folder that Debian's Python ignores.
execute_process(COMMAND ${CUBAND_PYTHON} -c "
import gnuradio, os, sys
if os.path.realpath(sys.argv[1]) == os.path.realpath(sys.prefix):
    folder = os.path.relpath(os.path.dirname(gnuradio.__path__[0]), sys.prefix)
    print(folder if folder.startswith('lib') else '', end='')" ${CMAKE_INSTALL_PREFIX}
                OUTPUT_VARIABLE beside_gnuradio)
if(beside_gnuradio AND NOT DEFINED GR_PYTHON_DIR)
    set(GR_PYTHON_DIR ${beside_gnuradio})
endif()

# GNU Radio 3.10.5 finds Python with modules that CMake's newer policies hide.
block(SCOPE_FOR POLICIES DIAGNOSTICS)
    cmake_diagnostic(SET CMD_DEPRECATED IGNORE)
    cmake_policy(SET CMP0148 OLD)
    find_package(Gnuradio 3.10 REQUIRED COMPONENTS blocks fft filter)
endblock()
find_package(PkgConfig REQUIRED)

cmake_path(ABSOLUTE_PATH GR_PYTHON_DIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE CUBAND_PYTHON_INSTALL_DIR)
