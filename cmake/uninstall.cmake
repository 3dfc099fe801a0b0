# SPDX-License-Identifier: GPL-3.0-or-later
# Run in the build folder, this removes what its last install wrote.
cmake_minimum_required(VERSION 4.4)

if(NOT EXISTS install_manifest.txt)
    message(FATAL_ERROR "Nothing has been installed from this build folder.")
endif()
file(READ install_manifest.txt installed)
string(REPLACE "\n" ";" installed "${installed}")
list(TRANSFORM installed PREPEND "$ENV{DESTDIR}")

foreach(path IN LISTS installed)
    message(STATUS "Removing ${path}")
    file(REMOVE "${path}")
    if(EXISTS "${path}")
        message(FATAL_ERROR "Cannot remove ${path}. Was it installed with sudo?")
    endif()
endforeach()

# Python would still import an empty gnuradio/cuband. Folders that we share stay.
foreach(folder IN LISTS installed)
    cmake_path(GET folder PARENT_PATH folder)
    while(folder MATCHES "/(gnuradio(/[a-z]+)?/cuband|gnuradio-cuband|doc/gr-cuband)(/[a-z_]+)*$")
        file(REMOVE_RECURSE "${folder}/__pycache__")
        execute_process(COMMAND rmdir "${folder}" ERROR_QUIET)
        cmake_path(GET folder PARENT_PATH folder)
    endwhile()
endforeach()
